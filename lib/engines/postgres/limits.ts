/** A gateway query's limits on time, rows and size. */

import { type Limits, SqlError } from "../engine.ts";
import { ResultSize } from "../result_size.ts";
import { timedOut } from "../sql_errors.ts";
import { type Connection, type RawResult, sendOne, socketOf, transaction } from "./connections.ts";

/**
 * Runs `work` in a read-only transaction that is rolled back. Past a limit the connection is cut,
 * so the answer never waits on the server, which then ends the query as it would for any lost client.
 */
export async function withinLimits<T>(
  connection: Connection,
  { maxSeconds, signal, work }: Limits & { work: () => Promise<T> },
): Promise<T> {
  signal?.throwIfAborted();
  const socket = socketOf(connection);
  const cut = Promise.withResolvers<never>();
  const stop = (reason: unknown) => {
    cut.reject(reason);
    socket.destroy();
  };
  const milliseconds = Math.ceil(maxSeconds * 1000);
  const deadline = performance.now() + milliseconds;
  const tooLong = timedOut(maxSeconds);
  const timer = setTimeout(() => stop(tooLong), milliseconds);
  const size = new ResultSize();
  const count = ({ length }: Uint8Array) => {
    try {
      size.addBytes(length);
    } catch (error) {
      stop(error);
    }
  };
  const abort = () => stop(signal?.reason);
  socket.on("data", count);
  signal?.addEventListener("abort", abort);
  try {
    const limited = async () => {
      // The server's own limit is for a client that hangs. Compiling a plan cannot be interrupted.
      await connection.query(`set local statement_timeout = ${milliseconds + 1000};
        set local jit = off; set local cursor_tuple_fraction = 1`);
      return await work();
    };
    return await Promise.race([
      cut.promise,
      transaction(connection, { mode: "read", work: limited }),
    ]);
  } catch (error) {
    // A process that was held up may hear of the server's own limit before its timer fires.
    throw error instanceof SqlError && performance.now() > deadline ? tooLong : error;
  } finally {
    clearTimeout(timer);
    socket.off("data", count);
    signal?.removeEventListener("abort", abort);
  }
}

/** The first rows of a SELECT. For none, it is planned and not run. */
export async function fetchRows(
  connection: Connection,
  { rows, prefix = "", ...select }: Parameters<typeof sendOne>[1] & { rows: number },
): Promise<RawResult> {
  await sendOne(connection, { ...select, prefix: `declare result cursor for ${prefix}` });
  return await sendOne(connection, { sql: `fetch ${Math.min(rows, 2 ** 31 - 1)} from result` });
}
