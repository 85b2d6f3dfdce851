/** Ordinary sentences about everyday tables, true and false. The expected values were worked by hand. */

import assert from "node:assert/strict";
import { judge, step } from "./support.ts";

const stepOf = (id, columns, rows) =>
  step(id, rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]]))));

const SALES = stepOf("sales", ["month", "region", "revenue_usd"], [
  ["2026-08", "North", 41200],
  ["2026-08", "South", 35800],
  ["2026-09", "North", 47300],
  ["2026-09", "South", 31900],
]);
const SUPPORT = stepOf("support", ["team", "priority", "tickets", "median_resolution_hours"], [
  ["Billing", "High", 48, 6.5],
  ["Billing", "Low", 210, 30],
  ["Platform", "High", 95, 4.2],
  ["Platform", "Low", 160, 41],
  ["Mobile", "High", 22, 9.1],
  ["Mobile", "Low", 133, 27],
]);
const ACCOUNTS = stepOf("accounts", ["line_item", "fy2024", "fy2025"], [
  ["Revenue", 8200, 9400],
  ["Payroll", 2300, 2950],
  ["Gross profit", 5100, 5500],
  ["Operating profit", 1410, 1300],
]);

/** Each «number» is linked to a claim on the cell that holds it. */
function judged(marked, source) {
  const claims = [];
  const text = marked.replaceAll(/«(.+?)»/g, (_, number) => {
    const value = Number(number.replace(/[^\d.]/g, ""));
    const cells = Object.entries(source.rows.find((row) => Object.values(row).includes(value)));
    const where = Object.fromEntries(cells.filter(([, cell]) => typeof cell === "string"));
    const [expr] = cells.find(([, cell]) => cell === value);
    return `[${number}](#C${claims.push({ kind: "value", step: source.step, where, expr })})`;
  });
  return judge(text, { claims, steps: [source] });
}

/** A draft, an aspect of its number, and that aspect's outcome. */
const NUMBERS = [
  ["North revenue was «$47,300».", "measure", "checked"],
  ["North's average order brought revenue of «$47,300».", "measure", "not_checked"],
  ["North lost «$47,300» of revenue.", "measure", "not_checked"],
  ["North added «$47,300» of revenue.", "measure", "not_checked"],
  ["North made «$47,300» extra revenue.", "measure", "not_checked"],
  ["North lifted revenue by «$47,300».", "measure", "not_checked"],
  ["North revenue was «$47,300» (Canadian dollars).", "unit", "contradicted"],
  ["North revenue was «$47,300» CAD.", "unit", "contradicted"],
  ["North revenue was «47,300» in euros.", "unit", "contradicted"],
  ["North revenue was «$47,300» (US dollars).", "unit", "checked"],
  ["North revenue was «$47,300» (CAD 64,000).", "unit", "checked"],
  ["# October report\n\nNorth revenue was «$47,300».", "period", "not_checked"],
  ["# October report\n\nNorth revenue was «$41,200».", "period", "contradicted"],
  ["# September report\n\nNorth revenue was «$41,200».", "period", "contradicted"],
  ["# October 2025 report\n\nNorth revenue was «$47,300».", "period", "contradicted"],
  ["# October\n\nNorth revenue was «$47,300».", "period", "contradicted"],
  ["The May promotion helped North to «$47,300».", "period", "not_checked"],
  ["The May total for North was «$47,300».", "period", "contradicted"],
  ["## South\n\nThe leading region made «$47,300».", "region", "not_checked"],
  ["## South\n\nThe region made «$47,300».", "region", "contradicted"],
  ["Revenue was «$9,400» in FY2025.", "period", "checked", ACCOUNTS],
  ["Quarterly revenue was «$9,400» in FY2025.", "period", "not_checked", ACCOUNTS],
  ["Forecast revenue was «$9,400».", "line_item", "not_checked", ACCOUNTS],
  ["Platform had «95» tickets in total.", "priority", "contradicted", SUPPORT],
  ["Platform had «95» high priority tickets in total.", "priority", "checked", SUPPORT],
  ["The operating loss was «$1,300».", "line_item", "not_checked", ACCOUNTS],
  ["Q4 FY2025 revenue was «$9,400».", "period", "not_checked", ACCOUNTS],
  ["Platform's median resolution was «4.2» days.", "unit", "contradicted", SUPPORT],
  ["Mobile's median resolution was as low as «9.1» hours.", "priority", "not_checked", SUPPORT],
  ["Platform's median resolution hit a high of «41» hours.", "priority", "not_checked", SUPPORT],
];

for (const [draft, aspect, outcome, source = SALES] of NUMBERS) {
  Deno.test(`${aspect} is ${outcome}: ${draft.replaceAll("\n", " ")}`, () => {
    const [{ verdict, wording }] = judged(draft, source).claims;
    assert.deepEqual(
      [verdict, wording.find((one) => (one.column ?? one.aspect) === aspect)?.outcome],
      [outcome === "contradicted" ? "mismatch" : "ok", outcome],
    );
  });
}

const trend = (header, cell) => `|Region|${header}|\n|-|-|\n|South|${cell}|`;

const STATEMENTS = [
  ["North had by far the highest revenue in August.", "unresolved"],
  ["North had by far the highest revenue in September.", "true"],
  ["North's revenue was much higher than South's in August.", "unresolved"],
  [trend("Revenue trend", "Up"), "false"],
  [trend("Revenue", "▲"), "false"],
  [trend("Trend", "▼"), "true"],
  [trend("Headcount", "Down"), "unresolved"],
  ["South had the higher revenue in September.", "false"],
  ["South leads on revenue.", "unresolved"],
  ["Revenue at South moved higher.", "unresolved"],
  ["South returned to growth in September.", "unresolved"],
  ["The new prices reduced revenue.", "unresolved"],
  ["South is the winner.", "unresolved"],
  ["Payroll was cut in FY2025.", "false", ACCOUNTS],
  ["Mobile had the shortest median resolution for high priority.", "false", SUPPORT],
  ["Platform had the shortest median resolution for high priority.", "true", SUPPORT],
  ["Billing took longer than Mobile on high-priority tickets.", "unresolved", SUPPORT],
  ["Mobile had no high-priority tickets.", "unresolved", SUPPORT],
  ["Most tickets were high priority.", "unresolved", SUPPORT],
];

for (const [draft, expected, source = SALES] of STATEMENTS) {
  Deno.test(`${expected}: ${draft.replaceAll("\n", " ")}`, () => {
    assert.deepEqual(judged(draft, source).statements.map(({ verdict }) => verdict), [expected]);
  });
}
