import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { Failure } from "../../lib/core/diagnostic.ts";
import { renderJinja } from "../../lib/template/jinja.ts";
import { testNeeding } from "../support.ts";
import { assertNone, assertShare, oneOf, runs, soup, text } from "./support.ts";

const JINJA2 = `
import json, sys, jinja2
jinja = jinja2.Environment(extensions=["jinja2.ext.do"], keep_trailing_newline=True)
def render(template):
    try: return jinja.from_string(template).render()
    except Exception: return None
json.dump([render(template) for template in json.load(sys.stdin)], sys.stdout)`;

const askJinja2 = (templates) =>
  spawnSync("python3", ["-c", JINJA2], { input: JSON.stringify(templates), maxBuffer: 1e9 });

/** Undefined if it is refused with a place. Any other error is thrown. */
function render(template) {
  try {
    return renderJinja(template, { file: "t.sql" });
  } catch (error) {
    if (!(error instanceof Failure && error.problem.place)) {
      throw new Error(template, { cause: error });
    }
  }
}

const KEYS = oneOf("'a'", "'B'", "'__proto__'", "'constructor'");
const SMALL = oneOf("0", "1", "2", "-1", "-3");

const { body } = fc.letrec((tie) => {
  const [number, string, list, dict, truth, any, body] = "number string list dict truth any body"
    .split(" ").map(tie);
  const kind = (...forms) => fc.oneof({ maxDepth: 3, depthIdentifier: "value" }, ...forms);
  const [open, close] = [oneOf("{%", "{%-", "{%+"), oneOf("%}", "-%}")];
  return {
    number: kind(
      oneOf(SMALL, "7", "1_000", "2.5", "0.1", "1e3", "1e-7", "valueOf"),
      text`${number} ${oneOf("+", "-", "*", "/", "//", "%")} ${number}`,
      text`(${number}) ** ${oneOf(0, 2, 3)}`,
      text`-(${number})`,
      text`(${number}) | ${oneOf("abs", "int", "float", "round", "round(1)", "round(1, 'floor')")}`,
      text`(${oneOf(string, list, dict)}) | length`,
      text`(${string}) | ${oneOf("int", "float", "int(5)")}`,
      text`(${string}).${oneOf("find", "count")}(${string})`,
      text`[${number}, ${number}] | ${oneOf("sum", "min", "max")}`,
    ),
    string: kind(
      oneOf(
        KEYS,
        "''",
        "' a b '",
        '"it\'s"',
        "'x,Y-z'",
        "'12'",
        "'-3.5'",
        "'é😀'",
        "'a\\n}}'",
        "toString",
      ),
      text`(${any}) ~ (${any})`,
      // With `/`, a whole number past 2^53 is rounded first here, and last in Python.
      text`(9007199254740993 ${oneOf("+", "*", "//", "%")} (${number})) ~ ''`,
      text`(${string}) * ${SMALL}`,
      text`(${string})[${oneOf(SMALL, "")}:${oneOf(SMALL, "")}:${oneOf("", "2", "-1")}]`,
      text`(${string}) | ${
        oneOf("upper", "lower", "title", "capitalize", "trim", "reverse", "indent")
      }`,
      text`(${string}).${oneOf("title()", "strip()", "lstrip('a ')", "rstrip('😀')", "zfill(5)")}`,
      text`(${string}).replace(${string}, ${string}${oneOf("", ", 1")})`,
      text`(${list}) | join(${string})`,
      text`'${oneOf("%s", "%r", "%d", "%03d", "%.2f", "%.0f")}' % (${number},)`,
      text`'{}{{{a}'.format(${any}, a=${any})`,
    ),
    list: kind(
      oneOf("[]", "[3, 1, 2, 1]", "['b', 'A', 'a']", "range(5, 0, -2) | list"),
      text`[${any}, ${any}]`,
      text`(${list}) + (${list})`,
      text`(${list})[${oneOf(SMALL, "")}:${oneOf(SMALL, "")}:${oneOf("", "2", "-2")}]`,
      text`(${list}) | ${
        oneOf("sort", "sort(true)", "unique", "reverse", "select", "map('string')")
      } | list`,
      text`(${string}).${oneOf("split()", "split(',')", "split(none, 1)", "splitlines()")}`,
      text`(${dict}) | ${oneOf("list", "dictsort", "items | list")}`,
    ),
    dict: kind(
      oneOf("{}", "dict(constructor=1, __proto__=2)"),
      text`{${oneOf(KEYS, SMALL)}: ${any}, ${KEYS}: ${any} }`,
    ),
    truth: kind(
      oneOf("true", "False", "none"),
      text`${number} ${oneOf("<", "<=", "==", "!=")} ${number}${oneOf("", " < 2")}`,
      text`(${string}) ${oneOf("<", "in", "not in")} (${string})`,
      text`(${any}) ${oneOf("in", "==")} (${list})`,
      text`not ${any}`,
      text`(${any}) is ${oneOf("", "not ")}${
        oneOf("string", "number", "none", "mapping", "iterable")
      }`,
      text`(${dict}).${oneOf("a", "constructor", "toString")} is defined`,
    ),
    any: kind(
      number,
      string,
      list,
      dict,
      truth,
      text`(${any}) ${oneOf("and", "or")} (${any})`,
      text`(${any}) if (${any}) else (${any})`,
      text`(${dict}).get(${KEYS})`,
      text`(${list}) | ${oneOf("first", "last")} | default(${any})`,
    ),
    body: fc.oneof(
      { maxDepth: 2 },
      { weight: 6, arbitrary: text`${oneOf("{{", "{{-")} ${any} ${oneOf("}}", "-}}")}` },
      oneOf(" a\n ", " {#- {{ #} ", " {% raw -%} {{ a }} {% endraw %}"),
      text`${body} ${body}`,
      text`${open} if ${any} ${close} ${body} ${open} else ${close} ${body} {% endif %}`,
      text`{% for valueOf in ${list} %}{{ loop.revindex }} ${body} ${open} else %}none{% endfor %}`,
      text`{% for i in [1, 2] %}{% set valueOf = ${number} %}${body}{% endfor %}{{ valueOf }}`,
      text`{% set toString ${close} ${body} {% endset %}{{ toString }}`,
      text`{% macro __proto__(valueOf=${number}) %}${body}{% endmacro %}{{ __proto__(${
        oneOf("", number)
      }) }}`,
    ),
  };
});
const templates = text`{% set valueOf, toString = 4, 'Hi' %}${body}`;

const missing = askJinja2([]).status === 0 ? undefined : "needs python3 with jinja2";

testNeeding(missing, "a template that renders here and in Jinja2 gives one text", async () => {
  const sample = await fc.sample(templates, runs(400));
  const references = JSON.parse(askJinja2(sample).stdout);
  const valid = sample
    .map((template, i) => ({ template, ours: render(template), reference: references[i] }))
    .filter(({ reference }) => reference !== null);
  const rendered = valid.filter(({ ours }) => ours !== undefined);
  assertNone(rendered.filter(({ ours, reference }) => ours !== reference));
  assertShare("templates rendered in both", {
    count: rendered.length,
    of: sample.length,
    atLeast: 0.8,
  });
});

Deno.test("a template with a piece cut out or put in renders, or is refused with its place", async () => {
  const stray = soup(
    [..."{}%#()[]'\"\\|.,:=*-~ 1\n", "\\U99999999", " is ", " if ", "constructor"],
    2,
  );
  const property = fc.property(
    templates,
    fc.nat(),
    fc.nat(4),
    stray,
    (whole, place, cut, added) => {
      const at = place % whole.length;
      assert.doesNotThrow(() => render(whole.slice(0, at) + added + whole.slice(at + cut)));
    },
  );
  await fc.assert(property, runs(1000));
});
