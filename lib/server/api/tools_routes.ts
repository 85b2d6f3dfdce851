/** SQL through the gateway, and figures and charts of its result. */

import { z } from "@hono/zod-openapi";
import { chartSettings } from "../../charts/chart_settings.ts";
import { column } from "../../core/result.ts";
import { answer } from "../../gateway/answer.ts";
import { answers, jsonBody, routeGroup } from "./route.ts";

const sql = z.string().describe("One SELECT, with no templating");
const description = z.string().optional();

const dataDescription = z.object({
  engine: z.string(),
  sql_tips: z.string(),
  tables: z.array(z.object({
    name: z.string(),
    description,
    columns: z.array(z.object({ ...column.shape, description })),
  })),
  glossary: z.record(z.string(), z.string()),
  not_in_data: z.array(z.string()),
});

export const tools = routeGroup();

tools.openapi({
  method: "get",
  path: "/api/schema",
  operationId: "getSchema",
  summary: "The tables and columns that a query may name",
  responses: answers("The data, as the gateway shows it", dataDescription),
}, async (c) => c.json(await c.var.worker.schema(), 200));

tools.openapi({
  method: "post",
  path: "/api/query",
  operationId: "query",
  summary: "Run one read-only statement through the gateway",
  request: { body: jsonBody(z.strictObject({ sql })) },
  responses: answers("The gateway's answer, whatever its status", answer),
}, async (c) => c.json(await c.var.worker.query(c.req.valid("json").sql), 200));

tools.openapi({
  method: "post",
  path: "/api/describe",
  operationId: "describe",
  summary: "Counts, mean, standard deviation and quartiles, over every row of a query",
  request: {
    body: jsonBody(z.strictObject({
      sql,
      columns: z.array(z.string()).min(1).max(200).optional()
        .describe("By default the numeric ones or, if there are none, all"),
    })),
  },
  responses: answers("A row for each column", answer.pick({ columns: true, rows: true })),
}, async (c) => c.json(await c.var.worker.describeResult(c.req.valid("json")), 200));

tools.openapi({
  method: "post",
  path: "/api/chart",
  operationId: "chart",
  summary: "Draw the result of a query, unless it is cut off",
  request: { body: jsonBody(z.strictObject({ sql, ...chartSettings.shape })) },
  responses: answers("The chart", z.object({ description: z.string(), svg: z.string() })),
}, async (c) => {
  const { sql, ...settings } = c.req.valid("json");
  return c.json(await c.var.worker.drawChart(sql, settings), 200);
});
