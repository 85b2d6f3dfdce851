/** The server's hold on the project. It never loads the project's code: fresh processes do. */

import pLimit, { type LimitFunction } from "p-limit";
import { inFreshProcess } from "../../worker/fresh.ts";
import type { ProjectOptions } from "../../project/project.ts";
import type actions from "../actions.ts";
import { Refusal } from "../refusal.ts";
import { Readers } from "./readers.ts";
import { RELAY } from "./reader.ts";
import type { Acting, ArgsOf, Errand, EventOf, NameIn, Reading, ResultOf, Table } from "./table.ts";

export const ACTIONS: Table<typeof actions> = { module: import.meta.resolve("../actions.ts") };

/** How many processes each kind of call may have at once. Further calls wait their turn. */
const MOST = { acting: 3, working: 4 };

interface Following<Event> {
  onEvent?: (event: Event) => void;
  /** Kills the process. */
  signal?: AbortSignal;
}

/** Each call rejects with its action's `ProjectError` or `Failure`. */
export class Desk {
  readonly #acting = pLimit(MOST.acting);
  readonly #working = pLimit(MOST.working);
  readonly #closing = new AbortController();
  readonly #calls = new Set<Promise<unknown>>();
  readonly #readers: Readers;

  constructor(readonly options: ProjectOptions) {
    this.#readers = new Readers(options, this.#closing.signal);
  }

  /** Runs a short action that needs no snapshot, and so waits for no query and no run. */
  act<Actions, Name extends NameIn<Actions, Acting<unknown>>>(
    { module }: Table<Actions>,
    action: Name,
    args: ArgsOf<Actions[Name]>,
  ): Promise<ResultOf<Actions[Name]>> {
    return this.#inTurn({ module, action, args }, { turn: this.#acting });
  }

  /** Runs an action that is long, or that takes the snapshot for itself. */
  work<Actions, Name extends NameIn<Actions, Acting<unknown>>>(
    { module }: Table<Actions>,
    action: Name,
    { args, ...following }: { args: ArgsOf<Actions[Name]> } & Following<EventOf<Actions[Name]>>,
  ): Promise<ResultOf<Actions[Name]>> {
    return this.#inTurn({ module, action, args }, { turn: this.#working, ...following });
  }

  /**
   * Runs an action beside other reads, on an open gateway over an up-to-date snapshot. It may be
   * cut short and started again.
   */
  read<Actions, Name extends NameIn<Actions, Reading>>(
    { module }: Table<Actions>,
    action: Name,
    args: ArgsOf<Actions[Name]>,
  ): Promise<ResultOf<Actions[Name]>> {
    return this.#readers.read({ module, action, args }) as Promise<ResultOf<Actions[Name]>>;
  }

  /** Kills every process, and refuses further calls. */
  async close(): Promise<void> {
    this.#closing.abort(
      new Refusal(503, {
        code: "server-stopping",
        message: "The server was stopped before this had ended",
        hint: "Start it again.",
      }),
    );
    await Promise.allSettled([...this.#calls, this.#readers.ended]);
  }

  #inTurn<Result, Event>(
    errand: Errand,
    { turn, onEvent, signal }: { turn: LimitFunction } & Following<Event>,
  ): Promise<Result> {
    const call = turn(() =>
      inFreshProcess(RELAY, {
        action: "act",
        input: { errand, options: this.options },
        signal: AbortSignal.any([this.#closing.signal, ...signal ? [signal] : []]),
        onEvent: (event) => onEvent?.(event as Event),
      })
    );
    this.#calls.add(call);
    return call.finally(() => this.#calls.delete(call)) as Promise<Result>;
  }
}
