/** Which table holds a test's events. Only the schema is read. */

import { z } from "zod";
import { type EventNames, type EventTable, findEventTable } from "../../experiment/events.ts";
import { withGateway } from "../../workspace/query.ts";
import type { DescribedTable } from "../../explore/schema.ts";
import { Failure, ProjectError } from "../../core/diagnostic.ts";
import { findNamed } from "../../core/names.ts";
import { DATA_RULE } from "../context/as_data.ts";
import { notesText, schemaText } from "../context/schema_text.ts";
import { type Desk, paragraphs } from "../loop/desk.ts";

const SYSTEM = `Find the events of an A/B test among the tables below.
table: the one with a row for each event, or "" if there is none.
user, variant, event: its columns for who had the event, which variant they saw, and what happened.
${DATA_RULE}`;

/** The model is asked unless exactly one table has the usual columns. Nothing if none will do. */
export async function chooseEventTable(desk: Desk): Promise<EventTable | undefined> {
  const { inquiry: { question }, model, project } = desk;
  const data = await desk.data();
  const usual = await fitting(data.tables.map(({ name }) => ({ table: name })), desk);
  if (usual.length === 1) return usual[0];

  desk.say("planner", { message: "Looking for the events" });
  const most = project.settings.copilot.max_schema_characters;
  const names = await model.ask({
    agent: "planner",
    system: paragraphs(SYSTEM, schemaText(data, { about: `${question} event user variant`, most })),
    prompt: paragraphs(notesText(question, data), `Question: ${question}`),
    schema: contract(data.tables),
  });
  desk.trace.record({ kind: "message", from: "planner", to: "query", type: "events", body: names });
  return names.table === "" ? undefined : (await fitting([names], desk))[0];
}

function fitting(candidates: EventNames[], { options }: Desk): Promise<EventTable[]> {
  return withGateway(options, async (gateway) => {
    const found = candidates.map((names) =>
      findEventTable(gateway, names).catch((error) => {
        if (error instanceof Failure || error instanceof ProjectError) return [];
        throw error;
      })
    );
    return (await Promise.all(found)).flat();
  });
}

function contract(tables: DescribedTable[]) {
  const name = z.string();
  return z.strictObject({ table: name, user: name, variant: name, event: name }).refine(
    ({ table, ...roles }) => {
      const columns = findNamed(tables, table)?.columns ?? [];
      const found = Object.values(roles).flatMap((column) => findNamed(columns, column) ?? []);
      return table === "" || new Set(found).size === 3;
    },
    "name one of the tables, and three different columns of it",
  );
}
