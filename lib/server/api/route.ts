/** The parts that the JSON routes are declared with. */

import { OpenAPIHono, type RouteConfig, z } from "@hono/zod-openapi";
import { problem, runResult } from "../../core/result.ts";
import type { Env } from "../context.ts";
import { JSON_LINES } from "../jobs.ts";
import { Refusal } from "../refusal.ts";

/** A run's result as the server gives it. */
export const servedRun = runResult.extend({
  problems: z.array(problem).optional().describe("Why the run was refused"),
}).meta({ id: "RunResult" });

export const sessionParams = z.object({ session: z.string() });

const problems = z.object({ problems: z.array(problem) }).meta({ id: "Problems" });

const REFUSED = {
  "4XX": {
    description: "Why it was refused",
    content: { "application/json": { schema: problems } },
  },
};

/** A group of routes. A request that does not fit its schema gets a 400. */
export function routeGroup(): OpenAPIHono<Env> {
  return new OpenAPIHono<Env>({
    defaultHook(parsed) {
      if (parsed.success) return;
      throw new Refusal(
        400,
        ...parsed.error.issues.slice(0, 20).map(({ path, message }) => ({
          code: "invalid-request",
          message: `${path.join(".") || "The request"}: ${message}`,
          hint: "/api/openapi.json describes what each route takes.",
        })),
      );
    },
  });
}

export function jsonBody<Schema extends z.ZodType>(schema: Schema) {
  return { required: true, content: { "application/json": { schema } } };
}

export function answers<Schema extends z.ZodType>(description: string, schema: Schema) {
  return { 200: { description, content: { "application/json": { schema } } }, ...REFUSED };
}

/** For a route that answers with `Job.follow`. The schema is that of one line. */
export function streams(
  description: string,
  { event, result }: Record<"event" | "result", z.ZodType>,
): RouteConfig["responses"] {
  const line = z.union([z.object({ event }), z.object({ result }), problems]);
  return { 200: { description, content: { [JSON_LINES]: { schema: line } } }, ...REFUSED };
}
