# From lines of scenario, contender, seconds, CPU seconds and KiB, to a table with each contender's time over cuninja's.
def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def rounded($places): pow(10; $places) as $scale | . * $scale | round / $scale;

[inputs | split("\t") | {scenario: .[0], who: .[1], wall: (.[2] | tonumber), cpu: (.[3] | tonumber), kib: (.[4] | tonumber)}]
| . + map(select((.scenario | endswith("kernel body edit")) and .who != "cuninja")
          | (.scenario |= sub("kernel body edit"; "PTX edit") | .who += " (recompile)"),
            (.scenario |= sub("kernel body edit"; "kernel body, warm")))
| group_by([.scenario, .who])
| map({scenario: .[0].scenario, who: .[0].who, wall: (map(.wall) | median), cpu: (map(.cpu) | median), kib: (map(.kib) | median)})
| "| scenario | contender | seconds | times ours | CPU seconds | peak MiB |",
  "| --- | --- | --- | --- | --- | --- |",
  (group_by(.scenario)[]
   | (map(select(.who == "cuninja" or .who == "wrapper"))[0].wall) as $ours
   | sort_by(.wall)[]
   | "| \(.scenario) | \(.who) | \(.wall | rounded(3)) | \(.wall / $ours | rounded(2)) | \(.cpu | rounded(2)) | \(.kib / 1024 | round) |")
