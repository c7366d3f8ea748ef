/** Prints "FORM VIEW MILLISECONDS": the median time from the end of a drag to the painted view. */
import { FORMS, launch, setting, Visit } from "./browser";

const DRAGS = 15;
const VIEWS = ["flame", "overview", "hotspots", "tree", "threads", "memory", "gc"];

async function timeDrag(visit: Visit, from: number, to: number): Promise<number> {
  const timer = await visit.page.evaluateHandle(() => ({
    elapsed: new Promise<number>((resolve) => {
      const main = document.querySelector("main") as HTMLElement;
      const start = ({ timeStamp }: Event) => {
        const observer = new MutationObserver(() => {
          if (main.ariaBusy === "false") {
            observer.disconnect();
            resolve(performance.now() - timeStamp);
          }
        });
        observer.observe(main, { attributes: true });
      };
      addEventListener("pointerup", start, { once: true, capture: true });
    }),
  }));
  const { mouse } = visit.page;
  await mouse.move(...(await visit.point("#brush", from)));
  await mouse.down();
  await mouse.move(...(await visit.point("#brush", to)));
  await mouse.up();
  return timer.evaluate(({ elapsed }) => elapsed);
}

async function main(): Promise<void> {
  const browser = await launch();
  for (const form of FORMS) {
    const visit = await Visit.open(browser, form, setting("INPUT"));
    for (const view of VIEWS) {
      await visit.go({ view, metric: "cpu" });
      const times = [];
      for (let i = 0; i < DRAGS; i++) {
        // Nearly all of the input, and never starting on the last window's edge.
        times.push(await timeDrag(visit, 0.002 + 0.01 * (i % 2), 0.999 - 0.001 * (i % 7)));
      }
      console.log(form, view, times.sort((first, second) => first - second)[DRAGS >> 1]);
    }
    await visit.close();
  }
  await browser.close();
}

void main();
