package testapps;

import java.util.function.IntUnaryOperator;

/** The class that {@link ClassChurn} defines again and again, with other digits in its name. */
public final class Throwaway00000 implements IntUnaryOperator {
  @Override
  public int applyAsInt(int rounds) {
    int state = rounds;
    for (int i = 0; i < rounds; i++) {
      state = mix(state, i);
    }
    return state;
  }

  private static int mix(int state, int value) {
    return state * 31 + (state >>> 7) + value;
  }
}
