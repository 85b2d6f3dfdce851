/**
 * Snapshots in a cluster that has no transactions across tables. Rows are stored once, under names
 * that are never used again, and a snapshot is a schema of views that give them their own names.
 */

import { ProjectError } from "../../core/diagnostic.ts";
import type { Progress } from "../../core/progress.ts";
import type { TableInfo } from "../engine.ts";
import type { Client } from "./client.ts";
import { type Entry, type Manifest, readManifest, writeManifest } from "./manifest.ts";
import { qualified, stamped, STORED, VIEW_MARK } from "./names.ts";
import { sweep, tablesIn } from "./sweep.ts";
import { inTurn } from "./turn.ts";

interface Location extends Progress {
  catalog: string;
  /** The configured schema, which holds the stored tables and the manifest. */
  home: string;
  owner: string;
}

export class Store {
  /** The snapshot's tables, by lower-case name. */
  readonly entries = new Map<string, Entry>();
  readonly #client: Client;
  readonly #at: Location;
  /** The published snapshot's schema, for as long as the next one would be the same. */
  #published?: string;
  #next?: Promise<string>;
  /** The manifest that this run goes on from. It is read once, as another run may replace it. */
  #base?: Promise<Manifest | undefined>;

  constructor(client: Client, at: Location) {
    this.#client = client;
    this.#at = at;
  }

  async published(): Promise<TableInfo[]> {
    return (await this.#manifest())?.entries.map(({ info }) => info) ?? [];
  }

  async begin(keys: ReadonlyMap<string, string>): Promise<TableInfo[]> {
    const manifest = await this.#manifest();
    if (!manifest) return [];
    const [stored, views] = await Promise.all([
      tablesIn(this.#client, this.#at.home),
      tablesIn(this.#client, manifest.snapshot),
    ]);
    const kept = manifest.entries.filter(({ info, target, scans }) =>
      keys.get(info.name) === info.key && !scans && stored.has(target.at(-1) ?? "")
    );
    for (const entry of kept) this.entries.set(entry.info.name.toLowerCase(), entry);
    const isWhole = [...this.entries.keys()].every((name) => views.has(name));
    if (isWhole && kept.length === views.size && kept.length === keys.size) {
      this.#published = manifest.snapshot;
    }
    return kept.map(({ info }) => info);
  }

  /** The schema in which plain names find this snapshot's tables. */
  async schema(): Promise<string> {
    return this.#next === undefined && this.#published || await this.#writable();
  }

  /** A name for a new stored table. If it is never added, it is swept away with the snapshot. */
  async reserve(): Promise<string[]> {
    await this.#writable();
    return [this.#at.catalog, this.#at.home, stamped(STORED, this.#at.owner)];
  }

  async add(entry: Entry): Promise<TableInfo> {
    await this.#createView(await this.#writable(), entry);
    this.entries.set(entry.info.name.toLowerCase(), entry);
    return entry.info;
  }

  async publish(except: ReadonlySet<string>): Promise<void> {
    const own = await this.schema();
    if (own === this.#published) return;
    const { home } = this.#at;
    const next = except.size > 0
      ? await this.#snapshotWithout(except)
      : { snapshot: own, entries: [...this.entries.values()] };
    const base = loadsIn(await this.#manifest());
    const work = async () => {
      if (loadsIn(await readManifest(this.#client, home)) !== base) {
        // With no increment of its own, this run gives up only tables that can be built again.
        if (loadsIn(next) === base) return;
        throw overtaken(home);
      }
      await writeManifest(this.#client, { home, ...next });
      this.#base = Promise.resolve(next);
      if (next.snapshot !== own) return;
      this.#published = own;
      this.#next = undefined;
    };
    await (base || loadsIn(next) ? inTurn(this.#client, { ...this.#at, work }) : work());
  }

  sweep(): Promise<void> {
    return sweep(this.#client, this.#at);
  }

  #manifest(): Promise<Manifest | undefined> {
    return this.#base ??= readManifest(this.#client, this.#at.home);
  }

  #writable(): Promise<string> {
    return this.#next ??= this.#createSnapshot([...this.entries.values()]);
  }

  /** A second schema, with the published versions of these tables. The run goes on in its own. */
  async #snapshotWithout(names: ReadonlySet<string>): Promise<Manifest> {
    const stored = await tablesIn(this.#client, this.#at.home);
    const earlier = (await this.#manifest())?.entries ?? [];
    const entries = [
      ...this.entries.values().filter(({ info }) => !names.has(info.name)),
      ...earlier.filter(({ info, target }) => names.has(info.name) && stored.has(target.at(-1)!)),
    ];
    return { snapshot: await this.#createSnapshot(entries), entries };
  }

  async #createSnapshot(entries: readonly Entry[]): Promise<string> {
    const schema = stamped(this.#at.home, this.#at.owner);
    await this.#client.query(`create schema if not exists ${qualified(this.#at.home)}`);
    await this.#client.query(`create schema ${qualified(schema)}`);
    for (const entry of entries) await this.#createView(schema, entry);
    return schema;
  }

  /** The view reads with its owner's rights, so the gateway's user needs none on the target. */
  async #createView(schema: string, { info, target }: Entry): Promise<void> {
    await this.#client.query(
      `create or replace view ${qualified(schema, info.name)} security definer as
       select * from ${qualified(...target)} ${VIEW_MARK}`,
    );
  }
}

/** Text that stands for the state of the incremental tables. Empty if there are none. */
function loadsIn(manifest?: Manifest): string {
  return manifest?.entries.flatMap(({ info }) => info.history?.key ?? []).sort().join() ?? "";
}

function overtaken(home: string): ProjectError {
  return new ProjectError([{
    code: "increment-overtaken",
    message: `Another run changed the incremental tables in the schema ${home} meanwhile, ` +
      "so this run's increment was not kept",
    hint: "Run again, which adds it to the other run's.",
  }]);
}
