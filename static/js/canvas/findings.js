import { element } from "../dom.js";

// Each finding goes beside the nearest control on its path, or else into `problems`.
// `markers` are for the controls that show findings themselves, by their place.
export function markFindings(root, problems, findings, markers) {
  const at = (place) => root.querySelector(`[data-place="${CSS.escape(place.join("."))}"]`);
  for (const old of root.querySelectorAll(".finding")) old.remove();
  const handed = new Map([...markers.keys()].map((key) => [key, []]));
  for (const finding of findings) {
    const length = [...finding.place.keys()].map((index) => index + 1).findLast((length) => at(finding.place.slice(0, length)));
    const place = finding.place.slice(0, length ?? 0);
    const key = place.join(".");
    handed.get(key)?.push({ ...finding, place: finding.place.slice(place.length) });
    if (markers.get(key)?.showsText) continue;
    (length ? at(place) : problems).append(element("div", { class: "error finding" }, finding.message));
  }
  for (const [key, marker] of markers) marker.mark(handed.get(key));
}
