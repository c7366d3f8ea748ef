package demo;

import java.io.IOException;
import java.util.Collections;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/** GET /stock/ID tells how many of an article are left. It fails for one article in 20. */
@SuppressWarnings("serial")
final class StockHandler extends JsonServlet {
  private static final int ARTICLES_PER_FAILURE = 20;
  private static final int MAX_STOCK = 97;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    long article = idOf(request);
    if (article % ARTICLES_PER_FAILURE == 0) {
      response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
      answer(response, Collections.singletonMap("error", "the warehouse is being counted"));
    } else {
      answer(response, Collections.singletonMap("left", article % MAX_STOCK));
    }
  }
}
