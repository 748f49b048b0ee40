"""Panels, variables and layout in the house style."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from grafana_foundation_sdk.builders import (
    bargauge,
    common,
    dashboard,
    prometheus,
    stat,
    statetimeline,
    table,
    timeseries,
)
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from grafana.queries import CLUSTER, POOL

Steps = Sequence[tuple[float | None, str]]
Panel = stat.Panel | table.Panel | timeseries.Panel | bargauge.Panel | statetimeline.Panel

NODE_UID = "kube-headroom-node"
NEUTRAL: Steps = [(None, "text")]
ANY_IS_BAD: Steps = [(None, "text"), (1, "red")]
FULLNESS: Steps = [(None, "text"), (0.75, "orange"), (0.9, "red")]

_SOURCE = options.DataSourceRef(type_val="prometheus", uid="${datasource}")
_NODE_LINK = {
    "title": "Open the node",
    "url": f"/d/{NODE_UID}?${{datasource:queryparam}}&${{cluster:queryparam}}&${{__url_time_range}}"
    "&var-node=${__value.raw}",
}


class Column(NamedTuple):
    title: str
    query: str
    unit: str
    steps: Steps = NEUTRAL


def _thresholds(steps: Steps) -> dashboard.ThresholdsConfig:
    levels = [model.Threshold(value, colour) for value, colour in steps]
    return dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(levels)


def _words(meanings: Mapping[int, tuple[str, str]]) -> list[Any]:
    return [model.ValueMap({str(key): model.ValueMappingResult(*shown) for key, shown in meanings.items()})]


def _properties(settings: Mapping[str, object]) -> list[model.DynamicConfigValue]:
    return [model.DynamicConfigValue(name, value) for name, value in settings.items()]


def _fill(panel: Panel, title: str, about: str, unit: str, queries: Mapping[str, str], steps: Steps) -> None:
    """`queries` is by legend."""
    panel.title(title).description(about).unit(unit).datasource(_SOURCE).thresholds(_thresholds(steps))
    for index, (legend, expression) in enumerate(queries.items()):
        query = prometheus.Dataquery().ref_id(chr(ord("A") + index)).expr(expression).legend_format(legend)
        # A figure for "now" is an instant query: the last point of a range could be hours old.
        query.range() if isinstance(panel, timeseries.Panel | statetimeline.Panel) else query.instant()
        panel.with_target(query.format(PromQueryFormat.TABLE) if isinstance(panel, table.Panel) else query)


def figure(
    title: str,
    about: str,
    query: str,
    unit: str = "none",
    steps: Steps = NEUTRAL,
    *,
    meanings: Mapping[int, tuple[str, str]] | None = None,
) -> stat.Panel:
    panel = stat.Panel().graph_mode(options.BigValueGraphMode.NONE).no_value("Unknown")
    _fill(panel, title, about, unit, {title: query}, steps)
    if meanings:
        panel.mappings(_words(meanings)).color_mode(options.BigValueColorMode.BACKGROUND)
    return panel.reduce_options(common.ReduceDataOptions().calcs(["last"]))


def freshness() -> stat.Panel:
    return figure(
        "Data",
        "Fresh while a replica is in contact with the API server. While blind, the panels are empty.",
        f"max(headroom_up{{{CLUSTER}}}) or vector(0)",
        steps=[(None, "red")],
        meanings={0: ("BLIND", "red"), 1: ("Fresh", "green")},
    )


def bars(title: str, about: str, legend: str, query: str, unit: str) -> bargauge.Panel:
    panel = bargauge.Panel().orientation(options.VizOrientation.HORIZONTAL).min(0).no_value("Unknown")
    _fill(panel, title, about, unit, {legend: query}, [(None, "blue")])
    if unit == "percentunit":
        panel.max(1)
    panel.display_name(legend.replace("{{", "${__field.labels.").replace("}}", "}"))
    return panel.display_mode(options.BarGaugeDisplayMode.BASIC).reduce_options(
        common.ReduceDataOptions().calcs(["last"])
    )


def graph(
    title: str, about: str, queries: Mapping[str, str], unit: str, *, dashed: str = ""
) -> timeseries.Panel:
    panel = timeseries.Panel().min(0).span_nulls(False).legend(common.VizLegendOptions().show_legend(True))
    _fill(panel, title, about, unit, queries, NEUTRAL)
    if dashed:
        line = {"custom.lineStyle": {"fill": "dot", "dash": [0, 10]}, "custom.lineWidth": 2}
        panel.override_by_name(
            dashed, _properties({**line, "color": {"mode": "fixed", "fixedColor": "orange"}})
        )
    return panel.color_scheme(dashboard.FieldColor().mode(model.FieldColorModeId.PALETTE_CLASSIC))


def timeline(
    title: str, about: str, queries: Mapping[str, str], meanings: Mapping[int, tuple[str, str]]
) -> statetimeline.Panel:
    panel = (
        statetimeline.Panel().mappings(_words(meanings)).merge_values(True).span_nulls(False).fill_opacity(70)
    )
    _fill(panel, title, about, "none", queries, NEUTRAL)
    # With colours from thresholds, the panel would draw threshold bands and not the mapped states.
    return panel.color_scheme(dashboard.FieldColor().mode(model.FieldColorModeId.FIXED).fixed_color("gray"))


def grid(title: str, about: str, columns: Sequence[Column], *, empty: str = "Unknown") -> table.Panel:
    """Rows are joined on their labels and sorted by the first column, largest first."""
    panel = (
        table.Panel()
        .no_value(empty)
        .sort_by([common.TableSortByFieldState().display_name(columns[0].title).desc(True)])
    )
    _fill(panel, title, about, "none", {column.title: column.query for column in columns}, NEUTRAL)
    names = {f"Value #{chr(ord('A') + index)}": column.title for index, column in enumerate(columns)}
    organise = {"excludeByName": {"Time": True}, "renameByName": {**names, "Value": columns[0].title}}
    panel.with_transformation(model.DataTransformerConfig("merge", options={}))
    panel.with_transformation(model.DataTransformerConfig("organize", options=organise))
    for column in columns:
        looks = {
            "thresholds": _thresholds(column.steps).build(),
            "custom.cellOptions": {"type": "color-text"},
        }
        panel.override_by_name(column.title, _properties({"unit": column.unit, **looks}))
    return panel.override_by_name("node", _properties({"links": [_NODE_LINK], "custom.minWidth": 300}))


def variable(name: str, selector: str) -> dashboard.QueryVariable:
    chooser = dashboard.QueryVariable(name).label(name.capitalize()).datasource(_SOURCE)
    chooser.refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED).sort(model.VariableSort.ALPHABETICAL_ASC)
    return chooser.query(f"label_values({selector}, {name})")


def node_variable() -> dashboard.QueryVariable:
    return variable("node", f"headroom_node_info{{{CLUSTER}, {POOL}}}")


def board(
    uid: str, title: str, about: str, rows: Sequence[tuple[int, Sequence[Panel]]]
) -> dashboard.Dashboard:
    """Each row is a height, and the panels that share its width equally."""
    result = dashboard.Dashboard(title).uid(uid).description(about).tags(["kube-headroom"])
    result.time("now-6h", "now").refresh("1m").tooltip(model.DashboardCursorSync.CROSSHAIR)
    links = dashboard.DashboardLink("kube-headroom").type(model.DashboardLinkType.DASHBOARDS)
    result.link(links.tags(["kube-headroom"]).as_dropdown(False).include_vars(True).keep_time(True))
    result.with_variable(dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"))
    result.with_variable(variable("cluster", "headroom_up"))
    pools = (
        variable("pool", f'headroom_pool_free{{{CLUSTER}, resource="pods"}}').multi(True).include_all(True)
    )
    result.with_variable(pools.all_value(".*").current(model.VariableOption(text="All", value="$__all")))
    number = 0
    for height, panels in rows:
        width, spare = divmod(24, len(panels))
        for position, panel in enumerate(panels):
            number += 1
            result.with_panel(panel.id(number).height(height).span(width + (position < spare)))
    return result
