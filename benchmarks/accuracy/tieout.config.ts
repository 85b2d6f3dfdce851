/** How basketball reports write the columns of a box score. */

import type { Config } from "tieout";

const FIELD = ["from the field", "from the floor", "shooting"];
const THREE = [
  "from three",
  "from three-point range",
  "from the three-point line",
  "from three-point land",
  "from long range",
  "from deep",
  "from distance",
  "from behind the arc",
  "from beyond the arc",
];
const LINE = [
  "from the line",
  "from the free throw line",
  "from the free-throw line",
  "from the charity stripe",
];

/** "4-7 FG", "9-for-15 from the field" and "46 percent from the field". */
function shots(places: string[], short: string) {
  const pairs = (first: string, second: string) => [
    `${first}-${second} ${short}`,
    ...places.flatMap((place) =>
      ["-of-", "-for-", " of ", " for ", "-"].map((joiner) => `${first}${joiner}${second} ${place}`)
    ),
  ];
  const shares = places.flatMap((place) =>
    ["", "shooting ", "success rate "].map((noun) => `# ${noun}${place}`)
  );
  return {
    made: { patterns: pairs("#", "_") },
    attempted: { patterns: pairs("_", "#") },
    pct: { unit: "%", patterns: shares },
  };
}

const [field, three, line] = [shots(FIELD, "FG"), shots(THREE, "3Pt"), shots(LINE, "FT")];

export default {
  sessions: { auto_approve: ["saved_query"] },
  labels: {
    team: {
      values: {
        Cavaliers: ["Cavs"],
        Mavericks: ["Mavs"],
        "76ers": ["Sixers"],
        Timberwolves: ["Wolves"],
      },
    },
    points: { patterns: ["#-_", "_-#"] },
    wins: { patterns: ["(#-_)"] },
    losses: { patterns: ["(_-#)"] },
    rebounds: { names: ["boards"] },
    assists: { names: ["dimes"] },
    blocks: { names: ["blocked shots"] },
    field_goals_made: field.made,
    field_goals_attempted: field.attempted,
    field_goal_pct: field.pct,
    three_pointers_made: three.made,
    three_pointers_attempted: three.attempted,
    three_point_pct: three.pct,
    free_throws_made: line.made,
    free_throws_attempted: line.attempted,
    free_throw_pct: line.pct,
  },
} satisfies Config;
