/**
 * A thread that kills its process once the parent is gone. The main thread cannot notice that while
 * it is inside a query. If the thread is named "group", it kills the whole process group.
 */

// Passed as an argument, because Deno drops the query of a module's URL under node_modules.
const parent = Number(Deno.args[0]);
const target = self.name === "group" ? -Deno.pid : Deno.pid;

setInterval(() => {
  if (Deno.ppid !== parent) Deno.kill(target, "SIGKILL");
}, 100);
