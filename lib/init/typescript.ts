/** Values as TypeScript literals, laid out as a person would. Text stays text, whatever it holds. */

const WIDTH = 80;

/** A module whose default export is `value`, and satisfies one of tieout's types. */
export function moduleText(
  value: object,
  { type, comment }: { type: "Checks" | "Config"; comment: string[] },
): string {
  return [
    `import type { ${type} } from "tieout";`,
    "",
    ...comment.map((line) => `// ${line}`),
    `export default ${expanded(value, "")} satisfies ${type};`,
    "",
  ].join("\n");
}

/** An item of a list with a remark beside it, which must be tieout's own words. */
export class Remarked {
  constructor(readonly value: string, readonly remark: string) {}
}

function membersOf(value: object): [label: string, value: unknown][] {
  if (Array.isArray(value)) return value.map((item) => ["", item]);
  return Object.entries(value).map(([key, member]) => [`${keyText(key)}: `, member]);
}

function keyText(key: string): string {
  // Written plainly, even in quotes, this key would set the object's prototype.
  if (key === "__proto__") return '["__proto__"]';
  return /^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key);
}

/** Undefined if a remark needs a line of its own. */
function inline(value: unknown): string | undefined {
  if (value instanceof Remarked) return;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = membersOf(value).map(([label, member]) => [label, inline(member)]);
  if (members.some(([, text]) => text === undefined)) return;
  const text = members.map((parts) => parts.join("")).join(", ");
  return Array.isArray(value) ? `[${text}]` : `{ ${text} }`;
}

function expanded(value: object, indent: string): string {
  const inner = `${indent}  `;
  const lines = membersOf(value).map(([label, member]) => {
    if (member instanceof Remarked) return `${inner}${inline(member.value)}, // ${member.remark}`;
    const line = `${inner}${label}${inline(member) ?? " ".repeat(WIDTH)},`;
    if (line.length <= WIDTH || typeof member !== "object" || member === null) return line;
    return `${inner}${label}${expanded(member, inner)},`;
  });
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  return [open, ...lines, indent + close].join("\n");
}
