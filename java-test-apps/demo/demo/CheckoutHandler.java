package demo;

import java.io.IOException;
import java.util.Collections;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/** POST /checkout/ID prices an order, has the bank charge it, and notes that in the audit log. */
@SuppressWarnings("serial")
final class CheckoutHandler extends JsonServlet {
  private final PartnerClient partners;
  private final Audit audit;

  CheckoutHandler(PartnerClient partners, Audit audit) {
    this.partners = partners;
    this.audit = audit;
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    long order = idOf(request);
    long cents = Pricing.total(order);
    long receipt = partners.charge(order);
    audit.write("order " + order + ": charged " + cents + " cents, receipt " + receipt);
    answer(response, Collections.singletonMap("receipt", receipt));
  }
}
