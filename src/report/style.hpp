#pragma once

#include <string_view>

namespace shardboost::report {

/// Touches only what is inside the class `shardboost`, and takes its greys from the colour of the
/// text, so that it suits any notebook's theme.
inline constexpr std::string_view shared_style = R"css(
.shardboost { --accent: #3b74e8; --best: #e8772e; font-variant-numeric: tabular-nums;
  --soft: color-mix(in srgb, currentColor 66%, transparent);
  --rule: color-mix(in srgb, currentColor 12%, transparent); }
.shardboost .facts { color: var(--soft); margin: 0 0 14px; }
.shardboost .tiles { display: flex; flex-wrap: wrap; gap: 12px; }
.shardboost .tile { flex: 1 1 170px; box-sizing: border-box; min-width: 0; padding: 12px 16px;
  overflow-wrap: anywhere; border: 1px solid var(--rule); border-radius: 10px; }
.shardboost .tile > * { display: block; }
.shardboost .tile b { font-size: 26px; font-weight: 600; line-height: 1.35; letter-spacing: -.01em; }
.shardboost .tile:first-child b { color: var(--accent); }
.shardboost .tile small { color: var(--soft); font-size: 12.5px; }
.shardboost .chart { display: block; width: 100%; height: auto; }
.shardboost .chart svg { overflow: hidden; }
.shardboost .chart text { fill: var(--soft); font-size: 11.5px; text-anchor: middle; }
.shardboost .chart .end { text-anchor: end; }
.shardboost .chart .title { fill: currentColor; font-size: 12px; }
.shardboost .chart path { fill: none; stroke-linejoin: round; }
.shardboost .chart .grid { stroke: currentColor; opacity: .09; }
.shardboost .chart .guide { stroke: currentColor; opacity: .45; stroke-dasharray: 4 4; }
.shardboost .chart .line { stroke: var(--accent); stroke-width: 2.2; }
.shardboost .chart .faint { stroke: var(--accent); opacity: .35; }
.shardboost .chart .contrast { stroke: var(--best); stroke-width: 2; }
.shardboost .chart .band { fill: var(--accent); opacity: .17; }
.shardboost .chart .wash { fill: var(--accent); opacity: .07; }
.shardboost .chart .box, .shardboost .chart .dot { fill: var(--accent); }
.shardboost .chart .hollow { fill: transparent; stroke: currentColor; opacity: .45; }
.shardboost .chart .best { fill: var(--best); stroke: var(--best); stroke-width: 2.5; }
.shardboost.summary { max-width: 820px; }
.shardboost.summary code { display: block; margin-top: 12px; }
.shardboost.summary .chart { max-width: 520px; margin-top: 14px; }
)css";

inline constexpr std::string_view page_style = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; color: #1b2230; }
@media (prefers-color-scheme: dark) { :root { --page: #12151b; --card: #1b1f28; color: #e3e7ee; } }
* { box-sizing: border-box; }
body { max-width: 1180px; margin: 0 auto; padding: 36px 20px 56px; background: var(--page);
  font: 14px/1.45 Inter, system-ui, sans-serif; print-color-adjust: exact; }
.kind { color: var(--accent); font-weight: 600; }
h1 { margin: 2px 0 4px; font-size: 30px; letter-spacing: -.02em; overflow-wrap: anywhere; }
h2 { margin: 34px 0 12px; font-size: 18px; }
h2 small { margin-left: 8px; color: var(--soft); font-size: 13px; font-weight: 400; }
h3 { margin: 0; font-size: 15px; font-weight: 600; overflow-wrap: anywhere; }
.cards { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 12px; }
@media (max-width: 800px) { .cards { grid-template-columns: minmax(0, 1fr); } }
.tile, section { background: var(--card); }
section { padding: 16px 18px; border: 1px solid var(--rule); border-radius: 10px;
  break-inside: avoid; }
section > p { margin: 2px 0 12px; color: var(--soft); font-size: 13px; overflow-wrap: anywhere; }
.wide { grid-column: 1 / -1; }
.multiples { display: grid; grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)); gap: 14px; }
.scroll { max-height: 345px; overflow: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; }
th { position: sticky; top: 0; z-index: 1; background: var(--card); color: var(--soft);
  font-weight: 500; }
th, td { padding: 5px 8px; text-align: right; white-space: nowrap; }
th:first-child, td:first-child { padding-left: 0; text-align: left; }
tbody tr { border-top: 1px solid var(--rule); }
.chosen { font-weight: 600; }
.muted { color: var(--soft); }
.name { display: inline-block; max-width: 190px; overflow: hidden; text-overflow: ellipsis;
  vertical-align: bottom; }
.gauged td:last-child { width: 100%; min-width: 90px; padding-left: 16px; }
.gauge { display: block; position: relative; height: 14px; }
.gauge i { position: absolute; background: var(--accent); }
.gauge .span { top: 0; bottom: 0; opacity: .4; border-radius: 3px; }
.gauge .mark { top: 5px; bottom: 5px; min-width: 2px; border-radius: 2px; }
.points .span { top: 6px; bottom: 6px; }
.points .mark { top: 2px; bottom: 2px; min-width: 10px; margin-left: -5px; border-radius: 5px; }
.points .chosen .mark { background: var(--best); }
.matrix { table-layout: fixed; height: 320px; font-size: 12px; }
.matrix tr { border: 0; }
.matrix th, .matrix td { padding: 2px; text-align: center; }
.matrix th:first-child, .matrix td:first-child { width: 90px; padding-right: 8px; text-align: right; }
.matrix .name { max-width: 100%; }
.matrix td + td { border: 2px solid var(--card);
  background: color-mix(in srgb, var(--accent) calc(3% + 72% * var(--share)), transparent); }
dl { columns: 250px; column-gap: 36px; margin: 0; font-size: 13px; }
dl div { display: flex; justify-content: space-between; gap: 16px; padding: 5px 0;
  border-top: 1px solid var(--rule); break-inside: avoid; }
dd { margin: 0; text-align: right; overflow-wrap: anywhere; }
)css";

}  // namespace shardboost::report
