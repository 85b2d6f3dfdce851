/** Small .xlsx files, written by hand. */

import { strToU8, zipSync } from "fflate";

const FORMATS = {
  date: 14,
  time: 20,
  moment: 22,
  money: 164,
  zip: 165,
  german: 166,
  zip9: 167,
  percent: 10,
  hours: 46,
  phone: 168,
  spaced: 169,
  kilos: 170,
};
const CODES = {
  164: "#,##0.00 &quot;days&quot;;[Red]-0",
  165: "00000",
  166: "[$-407]dd.mm.yy;@",
  167: "00000\\-0000",
  168: "[&lt;=9999999]###-####;(###) ###-####",
  169: "#\\ ##0",
  170: "00 &quot;kg&quot;",
};

/** A stored number under one of `FORMATS`. */
export function shown(format, number) {
  return { attributes: `s="${Object.keys(FORMATS).indexOf(format) + 1}"`, xml: `<v>${number}</v>` };
}

export function formula(result, type = "n", text = "A1") {
  return { attributes: `t="${type}"`, xml: `<f>${text}</f><v>${result}</v>` };
}

/** Sheets are rows by name; one named "Hidden" is hidden. `extra` is XML for the workbook.
 * `repack` changes the parts, by path, before they are zipped. */
export function workbook(sheets, { extra = "", merged, repack = (parts) => parts } = {}) {
  const strings = [];
  function cellOf(value) {
    if (typeof value === "object") return value;
    if (typeof value === "number") return { attributes: "", xml: `<v>${value}</v>` };
    if (typeof value === "boolean") return { attributes: 't="b"', xml: `<v>${+value}</v>` };
    return { attributes: 't="s"', xml: `<v>${strings.push(value) - 1}</v>` };
  }
  const rowOf = (row, index) =>
    `<row r="${index + 1}">${
      each(row, (value, column) => {
        if (value === null) return "";
        const { attributes, xml } = cellOf(value);
        return `<c r="${"ABCDEFGH"[column]}${index + 1}" ${attributes}>${xml}</c>`;
      })
    }</row>`;
  const merges = merged
    ? `<mergeCells>${each([merged].flat(), (ref) => `<mergeCell ref="${ref}"/>`)}</mergeCells>`
    : "";
  const names = Object.keys(sheets);
  const link = (type, id) => `<Relationship Id="${id}" Type="x/${type}" Target="${id}.xml"/>`;
  const sheetOf = (name, i) =>
    `<sheet name="${name}" r:id="s${i}" state="${name === "Hidden" ? "hidden" : "visible"}"/>`;
  const codes = each(
    Object.entries(CODES),
    ([id, code]) => `<numFmt numFmtId="${id}" formatCode="${code}"/>`,
  );
  const styles = each([0, ...Object.values(FORMATS)], (id) => `<xf numFmtId="${id}"/>`);
  const links = each(names, (_, i) => link("worksheet", `s${i}`)) + link("styles", "styles") +
    link("sharedStrings", "strings");
  const parts = {
    ...Object.fromEntries(
      names.map((
        name,
        i,
      ) => [
        `s${i}.xml`,
        `<worksheet><sheetData>${each(sheets[name], rowOf)}</sheetData>${merges}</worksheet>`,
      ]),
    ),
    "workbook.xml": `<workbook>${extra}<sheets>${each(names, sheetOf)}</sheets></workbook>`,
    "_rels/workbook.xml.rels": `<Relationships>${links}</Relationships>`,
    "styles.xml":
      `<styleSheet><numFmts>${codes}</numFmts><cellXfs>${styles}</cellXfs></styleSheet>`,
    "strings.xml": `<sst>${each(strings, (text) => `<si><t>${text}</t></si>`)}</sst>`,
  };
  const packed = repack(Object.entries(parts).map(([name, xml]) => [`xl/${name}`, xml]));
  return zipSync(Object.fromEntries(packed.map(([path, xml]) => [path, strToU8(xml)])));
}

function each(list, write) {
  return list.map(write).join("");
}
