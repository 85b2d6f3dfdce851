/** The project's tables as they are now, with what the last run found of each. */

import type { Overview } from "../../../overview/overview.ts";
import type { RunResult } from "../../../core/result.ts";
import { showCount } from "../../../core/wording.ts";
import { Graph } from "../../../report/html/components/graph.tsx";
import { tableLineage } from "../../../report/html/lineage.ts";
import { Empty } from "../components/empty.tsx";

export function Tables({ tables, run }: { tables: Overview["tables"]; run?: RunResult }) {
  const ran = new Map(run?.tables.map((table) => [table.name, table]));
  const known = tables.map((table) => {
    const { rows, status } = ran.get(table.name) ?? { rows: null, status: "pass" as const };
    return { ...table, rows, status };
  });
  return (
    <section id="tables">
      <h2>Tables</h2>
      {tables.length === 0
        ? (
          <Empty title="No tables yet">
            Put a CSV file in <code>data/</code>, or a SELECT in <code>models/</code>.
          </Empty>
        )
        : (
          <>
            <div class="card">
              <Graph nodes={tableLineage(known)} />
            </div>
            <table class="records">
              <thead>
                <tr>
                  <th>Table</th>
                  <th>Description</th>
                  <th>File</th>
                  <th class="right">Rows</th>
                </tr>
              </thead>
              <tbody>
                {known.map(({ name, description, file, rows }) => (
                  <tr>
                    <th scope="row">{name}</th>
                    <td>{description}</td>
                    <td class="muted">{file}</td>
                    <td class="right" data-label="Rows">{rows !== null && showCount(rows)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </>
        )}
    </section>
  );
}
