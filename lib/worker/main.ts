/** The entry point of a worker process. */

import { reuseQueryProcesses } from "../engines/process/pool.ts";
import { serveCalls } from "./calls.ts";
import { ProjectService } from "./service.ts";

reuseQueryProcesses();
serveCalls((host) => new ProjectService(host));
