package demo;

/** What the service answers. The load calls these, and {@link Truth} counts them. */
enum Endpoint {
  PLACE("POST", "/orders"),
  LIST("GET", "/orders"),
  ORDER("GET", "/orders/"),
  STOCK("GET", "/stock/"),
  CHECKOUT("POST", "/checkout/"),
  SHIPPING("GET", "/shipping/");

  final String method;

  /** If it ends with a slash, an id follows. */
  final String path;

  Endpoint(String method, String path) {
    this.method = method;
    this.path = path;
  }

  boolean hasId() {
    return path.endsWith("/");
  }

  boolean matches(String requestMethod, String requestPath) {
    return method.equals(requestMethod)
        && (hasId() ? requestPath.startsWith(path) : requestPath.equals(path));
  }

  /** As in "GET /orders/{id}". */
  String title() {
    return method + " " + path + (hasId() ? "{id}" : "");
  }
}
