package demo;

import java.io.IOException;
import java.util.Collections;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/** GET /shipping/ID asks the carrier, which is always slow, what an order costs to ship. */
@SuppressWarnings("serial")
final class ShippingHandler extends JsonServlet {
  private final PartnerClient partners;

  ShippingHandler(PartnerClient partners) {
    this.partners = partners;
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    answer(response, Collections.singletonMap("cents", partners.quoteShipping(idOf(request))));
  }
}
