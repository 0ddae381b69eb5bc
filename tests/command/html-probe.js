// Appended to a page by html.sh. It acts as a reader would, and leaves its verdict in the title.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((it) => it.textContent);
  const send = (type, target) => target.dispatchEvent(new MouseEvent(type, { bubbles: true }));
  const press = (key) => document.dispatchEvent(new KeyboardEvent("keydown", { key }));
  const expect = (what, holds) => {
    if (!holds) throw new Error(what);
  };
  const rowWith = (pane, text) => [...pane.querySelectorAll(".row")].find((row) => row.textContent.includes(text));
  try {
    expect("markup in the source is text", rowWith(all("#source")[0], "<\/script><img src=x onerror=") && !all("img").length);
    expect("an inlined function's source is shown", rowWith(all("#source")[0], "static int shift("));
    expect("the assembly is shown", rowWith(all("#assembly")[0], "ret"));
    expect("the graph marks the threaded path", all("#graph svg .threaded").length);
    expect("the graph has a box for each block", all("#graph .node").length === all(".current .block").length);

    send("click", all("nav button").at(-1));
    const panes = all("#columns .pane");
    expect("there is a column for each pass", panes.length === all("nav button").length - 1 && panes.length > 4);
    expect("no column repeats the one before it", texts("#columns .body").every((it, at, list) => it !== list[at - 1]));

    const [sum, operand] = rowWith(panes.at(-1), ", 31").querySelectorAll(".value");
    send("mouseover", operand);
    expect("a use shows its range there", !all("#tip")[0].hidden && texts("#tip")[0].includes("(n): i32 [0, 57]"));
    send("mouseover", sum);
    expect("a definition shows its range", texts("#tip")[0].includes("[31, 88]"));

    send("click", sum);
    expect("a click reaches the source", texts("#source span.picked").includes("+"));
    expect("a click reaches the assembly", texts("#assembly .picked").some((it) => it.includes("31")));
    expect("a click reaches the graph", all("#graph .node.picked").length);
    const inlined = panes.slice(texts("#columns h2").findIndex((it) => it.startsWith("inline")));
    expect("a click reaches each column", inlined.every((pane) => rowWith(pane, ", 31").matches(".picked")));
    expect("a click leaves the rest alone", !rowWith(panes.at(-1), "@report").matches(".picked"));
    press("Escape");
    expect("escape lets go", !all(".picked").length);

    send("click", rowWith(all("#source")[0], "n < 0").querySelector("[data-place]:not(.number)"));
    expect("a token leads to the first column", panes[0].querySelector(".row.picked"));
    const drawn = texts("#graph-pass")[0];
    press("ArrowLeft");
    expect("an arrow steps to another pass", texts("#graph-pass")[0] !== drawn);
    document.title = "every check holds";
  } catch (error) {
    document.title = `not so: ${error.message}`;
  }
})();
