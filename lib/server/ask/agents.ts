/** The agents that one server has at work, and where each question stands. */

import pLimit from "p-limit";
import { knownProblems } from "../../workspace/problems.ts";
import type { Outcome } from "../../copilot/outcome.ts";
import { type Question, readQuestion, versionOf } from "../../copilot/question.ts";
import type { Standing } from "../../copilot/standing.ts";
import type { Diagnostic } from "../../core/diagnostic.ts";
import type { Desk } from "../desk/desk.ts";
import type { Table } from "../desk/table.ts";
import { Job } from "../job.ts";
import type { default as actions, News } from "./actions.ts";

export const ASKING: Table<typeof actions> = { module: import.meta.resolve("./actions.ts") };

/** Questions at once, which leaves some of the desk's long work for runs and releases. */
const MOST_AT_WORK = 2;

interface Ended {
  status: Outcome["status"] | "stopped";
}

export interface QuestionState extends Question, Omit<Standing, "status"> {
  status: Standing["status"] | "working";
  /** What broke off the last work on it, unless the session has changed since. */
  problems: Diagnostic[];
  /** For each block of the draft, a chart as a `data:` address. */
  charts: (string | null)[];
}

interface Work {
  job: Job<News, Ended>;
  stopping: AbortController;
  /** If it failed or was stopped: why, and the version of the session that it left. */
  ended: Promise<{ problems: readonly Diagnostic[]; version: string } | undefined>;
}

const servers = new WeakMap<Desk, Agents>();

export function agentsOf(desk: Desk): Agents {
  if (!servers.has(desk)) servers.set(desk, new Agents(desk));
  return servers.get(desk)!;
}

/** Each call takes a session's folder. */
class Agents {
  readonly #turn = pLimit(MOST_AT_WORK);
  readonly #latest = new Map<string, Work>();

  constructor(readonly desk: Desk) {}

  /** The work that is under way, or else the last that ended. */
  jobOf(folder: string): Job<News, Ended> | undefined {
    return this.#latest.get(folder)?.job;
  }

  /** Goes on with a question, or joins the work that is under way. */
  start(folder: string): Job<News, Ended> {
    const last = this.jobOf(folder);
    if (last?.isRunning) return last;
    const stopping = new AbortController();
    const { signal } = stopping;
    let working!: Promise<Ended>;
    const job = new Job<News, Ended>((onEvent) =>
      working = this.#resume(folder, { onEvent, signal })
        .catch((error) => signal.aborted ? { status: "stopped" } : Promise.reject(error))
    );
    const brokenOff = (problems: readonly Diagnostic[] = []) => ({
      problems,
      version: versionOf(folder),
    });
    const ended = working.then(
      ({ status }) => status === "stopped" ? brokenOff() : undefined,
      (error) => brokenOff(knownProblems(error)),
    );
    this.#latest.set(folder, { job, stopping, ended });
    return job;
  }

  /** What was written so far is kept. Resolves once nothing more will be. */
  async stop(folder: string): Promise<void> {
    const work = this.#latest.get(folder);
    work?.stopping.abort();
    await work?.ended;
  }

  /** While the agents work, this reads only the session's files, and starts no process. */
  async stateOf(folder: string): Promise<QuestionState> {
    const work = this.#latest.get(folder);
    const question = readQuestion(folder);
    if (work?.job.isRunning) {
      return { ...question, status: "working", reasons: [], steps: [], problems: [], charts: [] };
    }
    const standing = await this.desk.work(ASKING, "standing", { args: { folder } });
    const failed = await work?.ended;
    if (failed?.version !== versionOf(folder)) return { ...question, ...standing, problems: [] };
    // Work that broke off before it wrote anything must not look ready to go on by itself.
    const status = standing.status === "reviewed" ? "stopped" : standing.status;
    return { ...question, ...standing, status, problems: [...failed.problems] };
  }

  #resume(folder: string, following: { onEvent(news: News): void; signal: AbortSignal }) {
    const { signal, onEvent } = following;
    if (this.#turn.activeCount >= MOST_AT_WORK) {
      onEvent({ agent: "server", message: "Waiting for other questions" });
    }
    return new Promise<Ended>((resolve, reject) => {
      const leaveQueue = () => reject(signal.reason);
      signal.addEventListener("abort", leaveQueue);
      this.#turn(() => {
        signal.removeEventListener("abort", leaveQueue);
        return this.desk.work(ASKING, "resume", { args: { folder }, ...following });
      }).then(resolve, reject);
    });
  }
}
