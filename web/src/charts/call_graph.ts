/** The calls around a method, laid out by dagre. */
import dagre from "@dagrejs/dagre";
import { type Answer, measureOf, type Row } from "../data/answer";
import type { State } from "../state";
import { element, svgElement } from "../ui/dom";
import { format, packageOf } from "../ui/format";
import { scrolling } from "../ui/scroll";

const NODE_HEIGHT = 38;
const LETTER_WIDTH = 6.8;
const PADDING = 18;
const MOST_LETTERS = 34;
const WIDEST_EDGE = 5;

function briefName(name: string): string {
  const brief = name.slice(packageOf(name).length);
  return brief.length > MOST_LETTERS ? `…${brief.slice(1 - MOST_LETTERS)}` : brief;
}

function nodeShape(row: Row, figures: string, box: dagre.Node, state: State): SVGElement {
  const name = row.text("name");
  return svgElement(
    "a",
    { href: state.link({ focus: name }), class: row.number("focus") ? "node focus" : "node" },
    svgElement("title", {}, name),
    svgElement("rect", {
      x: box.x - box.width / 2,
      y: box.y - box.height / 2,
      width: box.width,
      height: box.height,
      rx: 5,
    }),
    svgElement("text", { x: box.x, y: box.y - 3 }, briefName(name)),
    svgElement("text", { x: box.x, y: box.y + 12, class: "figures" }, figures),
  );
}

function edgeShape(points: { x: number; y: number }[], share: number, title: string): SVGElement {
  const path = points.map(({ x, y }, i) => `${i ? "L" : "M"}${x},${y}`).join("");
  const attributes = {
    d: path,
    "stroke-width": 1 + WIDEST_EDGE * share,
    "marker-end": "url(#arrow)",
  };
  return svgElement("path", { class: "edge", ...attributes }, svgElement("title", {}, title));
}

export function callGraph(answer: Answer, state: State): HTMLElement {
  const [nodes, edges] = [answer.table("nodes"), answer.table("edges")];
  const measure = measureOf(nodes, "total");
  const figures = (row: Row) =>
    `${format(row.number("total"), measure)} · ${format(row.number("total_percent"), { unit: "percent" })}`;
  // Rows and not names are the keys, since dagre keeps them in plain objects.
  const keys = new Map(nodes.rows.map((row, index) => [row.text("name"), `n${index}`]));
  const key = (row: Row, column: string) => keys.get(row.text(column)) ?? "";

  const graph = new dagre.graphlib.Graph().setGraph({
    nodesep: 14,
    ranksep: 30,
    marginx: 4,
    marginy: 4,
  });
  for (const row of nodes.rows) {
    const letters = Math.max(briefName(row.text("name")).length, figures(row).length);
    graph.setNode(key(row, "name"), {
      width: letters * LETTER_WIDTH + PADDING,
      height: NODE_HEIGHT,
    });
  }
  edges.rows.forEach((row) => graph.setEdge(key(row, "caller"), key(row, "callee"), {}));
  dagre.layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  const arrow = {
    id: "arrow",
    viewBox: "0 0 8 8",
    refX: 7,
    refY: 4,
    orient: "auto",
    markerUnits: "userSpaceOnUse",
    markerWidth: 10,
    markerHeight: 10,
  };
  const drawing = svgElement(
    "svg",
    {
      class: "call-graph",
      viewBox: `0 0 ${width} ${height}`,
      width,
      role: "group",
      "aria-label": "Call graph",
    },
    svgElement("marker", arrow, svgElement("path", { d: "M0,0L8,4L0,8z" })),
    ...edges.rows.map((row) =>
      edgeShape(
        graph.edge(key(row, "caller"), key(row, "callee")).points,
        row.number("total_percent") / 100,
        figures(row),
      ),
    ),
    ...nodes.rows.map((row) => nodeShape(row, figures(row), graph.node(key(row, "name")), state)),
  );
  drawing.style.minWidth = `${width * 0.75}px`;
  const place = `graph ${state.get("focus")} ${width}`;
  return scrolling(element("div", "scroller", drawing), place, drawing.querySelector(".focus"));
}
