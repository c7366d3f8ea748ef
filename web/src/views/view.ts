import type { Scene } from "../scene";
import type { Child } from "../ui/dom";

/** A tab. To add one, write a file in this folder and add it to VIEWS in main.ts. */
export interface View {
  /** In the URL. */
  name: string;
  title: string;
  /** The metrics that it offers, if not all. With none, no filter of one metric narrows it. */
  metrics?: string[];
  /** The flags of the filters that do not narrow it. Their chips are greyed out. */
  ignores?: string[];
  /** It has something to show of a heap dump alone. */
  showsDump?: boolean;
  /** `lifetime` ends when the result is taken off the page. */
  render(scene: Scene, lifetime: AbortSignal): Promise<Child[]>;
}
