package demo;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/** What the servlets share. None of them is ever serialized. */
@SuppressWarnings("serial")
abstract class JsonServlet extends HttpServlet {
  static final ObjectMapper JSON = new ObjectMapper();

  /** The number after the servlet's own path, as in /orders/17. */
  static long idOf(HttpServletRequest request) {
    return Long.parseLong(request.getPathInfo().substring(1));
  }

  static void answer(HttpServletResponse response, Object value) throws IOException {
    byte[] body = JSON.writeValueAsBytes(value);
    response.setContentType("application/json");
    response.getOutputStream().write(body);
  }
}
