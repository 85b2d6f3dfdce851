/** What the agents of one question share. */

import type { DataDescription } from "../../explore/schema.ts";
import type { Progress } from "../../core/progress.ts";
import type { Project, ProjectOptions } from "../../project/project.ts";
import type { Model } from "../models/model.ts";
import type { Trace } from "../trace/trace.ts";
import type { Inquiry } from "./inquiry.ts";

export interface Desk {
  folder: string;
  inquiry: Inquiry;
  project: Project;
  /** For the actions. */
  options: ProjectOptions & Progress;
  trace: Trace;
  /** Opened at the first request, so that a session with nothing left to write needs no model. */
  model: Model;
  data(): Promise<DataDescription>;
  /** For a follow-up, the earlier question and its results as a prompt's text. Otherwise empty. */
  earlier(): Promise<string>;
  /** Tells the caller what an agent is doing. */
  say(agent: string, news: { step?: string; message: string }): void;
}

/** The parts of a prompt that are not empty. */
export function paragraphs(...parts: string[]): string {
  return parts.filter(Boolean).join("\n\n");
}
