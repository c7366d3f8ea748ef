package jvmprof.requests;

/**
 * Spells a name into a hash, and into text only if asked, so that finding a known name allocates
 * nothing. What is too long is cut.
 */
final class Spelling {
  /** In chars. agent/requests/names.h has room for this many. */
  static final int MAX_LENGTH = 160;

  private static final long SEED = System.nanoTime();
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;
  private static final int ROTATION = 23;
  private static final int MIN_HEXADECIMAL_ID_LENGTH = 16;
  private static final int MIN_TOKEN_LENGTH = 16;
  private static final int MIN_TOKEN_NUMBERS = 3;
  private static final String ID = "/{id}";
  private static final int UUID_LENGTH = 36;
  private static final int UUID_DASHES = 4;
  private static final String[] HTTP_METHODS =
      ("GET POST PUT DELETE PATCH HEAD OPTIONS TRACE CONNECT QUERY PROPFIND PROPPATCH MKCOL COPY"
              + " MOVE LOCK UNLOCK REPORT SEARCH")
          .split(" ");

  private long hash;
  private int length;
  private StringBuilder text;

  Spelling start(boolean keepsText) {
    hash = SEED;
    length = 0;
    text = keepsText ? new StringBuilder() : null;
    return this;
  }

  /** Never 0. */
  long hash() {
    return hash | 1;
  }

  String text() {
    return text.toString();
  }

  Spelling add(char letter) {
    boolean splitsPair = length == MAX_LENGTH - 1 && Character.isHighSurrogate(letter);
    if (length < MAX_LENGTH && !splitsPair) {
      char shown = Character.isISOControl(letter) ? '_' : letter;
      hash = mix(hash, shown);
      if (text != null) {
        text.append(shown);
      }
    }
    length++;
    return this;
  }

  Spelling add(String part) {
    return add(part, 0, part.length());
  }

  private static long mix(long sum, char letter) {
    return (Long.rotateLeft(sum, ROTATION) ^ letter) * MULTIPLIER;
  }

  /**
   * Every request comes here, mostly for the hash of a few plain letters, which has its own loop.
   */
  private Spelling add(String part, int from, int to) {
    int i = from;
    if (text == null && length + to - from < MAX_LENGTH) {
      long sum = hash;
      for (char letter; i < to && (letter = part.charAt(i)) >= ' ' && letter <= '~'; i++) {
        sum = mix(sum, letter);
      }
      hash = sum;
      length += i - from;
    }
    for (; i < to && length < MAX_LENGTH; i++) {
      add(part.charAt(i));
    }
    return this;
  }

  /** A client can send any word as a method. */
  Spelling addHttpMethod(String method) {
    for (String known : HTTP_METHODS) {
      if (known.equals(method)) {
        return add(known).add(' ');
      }
    }
    return add("OTHER ");
  }

  /** Leaves out the host, the query and parameters such as ";jsessionid=", and hides ids. */
  Spelling addPath(String uri) {
    int end = find(uri, 0, uri.length(), '?', '#');
    int start = pathStart(uri, end);
    if (start == end) {
      return add(uri.equals("*") ? '*' : '/');
    }
    while (start < end && length < MAX_LENGTH) {
      int next = start + 1;
      int digits = 0;
      boolean isSimple = true;
      for (char letter; next < end && (letter = uri.charAt(next)) != '/'; next++) {
        digits += letter >= '0' && letter <= '9' ? 1 : 0;
        isSimple &= letter != ';' && letter != '@' && letter != '%';
      }
      int size = next - start - 1;
      if (size > 0 && digits == size) {
        add(ID);
      } else if (isSimple && digits == 0 && size < MIN_HEXADECIMAL_ID_LENGTH) {
        add(uri, start, next);
      } else {
        addSegment(uri, start, find(uri, start + 1, next, ';', ';'));
      }
      start = next;
    }
    return this;
  }

  /** The general case, which a path of short words and numbers does not need. */
  private void addSegment(String uri, int slash, int to) {
    int from = slash + 1;
    if (isId(uri, from, to) || hasToken(uri, from, to) || isMailAddress(uri, from, to)) {
      add(ID);
    } else {
      add(uri, slash, to);
    }
  }

  /** A request to a proxy names the scheme and the host, perhaps with a password. */
  private static int pathStart(String uri, int end) {
    int slash = find(uri, 0, end, '/', '/');
    boolean hasHost = slash > 0 && uri.startsWith("://", slash - 1);
    return hasHost ? find(uri, slash + 2, end, '/', '/') : slash;
  }

  /** The index of the first of two letters, or `to`. */
  private static int find(String text, int from, int to, char one, char other) {
    for (int i = from; i < to; i++) {
      char letter = text.charAt(i);
      if (letter == one || letter == other) {
        return i;
      }
    }
    return to;
  }

  /** A number, a UUID or a long hexadecimal string. */
  private static boolean isId(String path, int from, int to) {
    int digits = 0;
    int dashes = 0;
    for (int i = from; i < to; i++) {
      char letter = path.charAt(i);
      if (isDigit(letter)) {
        digits++;
      } else if (letter == '-') {
        dashes++;
      } else if (!(letter >= 'a' && letter <= 'f' || letter >= 'A' && letter <= 'F')) {
        return false;
      }
    }
    int size = to - from;
    boolean isNumber = digits > 0 && digits + (path.charAt(from) == '-' ? 1 : 0) == size;
    return isNumber
        || dashes == 0 && size >= MIN_HEXADECIMAL_ID_LENGTH
        || dashes == UUID_DASHES && size == UUID_LENGTH;
  }

  /** A long word of letters and digits with several numbers in it, as in a ULID or a JWT. */
  private static boolean hasToken(String path, int from, int to) {
    int size = 0;
    int numbers = 0;
    for (int i = from; i < to; i++) {
      char letter = path.charAt(i);
      if (isDigit(letter)) {
        numbers += size == 0 || !isDigit(path.charAt(i - 1)) ? 1 : 0;
      } else if (!isLetter(letter)) {
        size = 0;
        numbers = 0;
        continue;
      }
      if (++size >= MIN_TOKEN_LENGTH && numbers >= MIN_TOKEN_NUMBERS) {
        return true;
      }
    }
    return false;
  }

  /** An "@" or "%40" inside the segment, and a dot after it. "@scope" and "@me" are not. */
  private static boolean isMailAddress(String path, int from, int to) {
    for (int i = from + 1; i < to; i++) {
      char letter = path.charAt(i);
      if (letter == '@' || letter == '%' && path.startsWith("40", i + 1)) {
        return find(path, i, to, '.', '.') < to;
      }
    }
    return false;
  }

  private static boolean isDigit(char letter) {
    return letter >= '0' && letter <= '9';
  }

  private static boolean isLetter(char letter) {
    return letter >= 'a' && letter <= 'z' || letter >= 'A' && letter <= 'Z';
  }
}
