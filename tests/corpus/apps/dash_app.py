import sys
import time

from dash import Dash, Input, Output, dcc, html

ITEMS = ["Bolts", "Nuts", "Washers", "Screws"]


def chart(week):
    return {"data": [{"type": "bar", "x": ITEMS, "y": [(week * 5 + row * 7) % 11 + 2 for row in range(4)]}]}


app = Dash()
app.layout = html.Main(
    [
        html.H1("Stock report"),
        html.Div(
            [
                *(html.Button(name, id=name.lower()) for name in ["Next", "Total", "Export", "Save"]),
                dcc.Clipboard(id="copy", content="1040"),
                html.Span(id="status"),
            ],
            style={"display": "flex", "gap": 12, "height": 28},
        ),
        dcc.Loading(html.P("No total yet", id="sum"), type="circle"),
        dcc.Tabs(
            [
                dcc.Tab(dcc.Loading(dcc.Graph(id="chart", style={"height": 380})), label="Chart", value="chart"),
                dcc.Tab(dcc.Loading(html.P(id="notes"), type="dot"), label="Notes", value="notes"),
            ],
            id="tabs",
            value="chart",
        ),
        html.Progress(id="bar", hidden=True, style={"width": "100%"}),
    ]
)


@app.callback(Output("chart", "figure"), Input("next", "n_clicks"))
def next_week(clicks):
    time.sleep(0.7)
    return chart(clicks or 0)


@app.callback(Output("sum", "children"), Input("total", "n_clicks"), prevent_initial_call=True)
def total(_):
    time.sleep(0.3)
    return "There are 412 boxes"


@app.callback(
    Output("status", "children"),
    Input("export", "n_clicks"),
    running=[(Output("bar", "hidden"), False, True)],
    prevent_initial_call=True,
)
def export(_):
    time.sleep(1.2)
    return "Exported 4 rows"


@app.callback(
    Input("save", "n_clicks"), running=[(Output("save", "children"), "Saving…", "Save")], prevent_initial_call=True
)
def save(_):
    time.sleep(0.45)


@app.callback(Output("notes", "children"), Input("tabs", "value"), prevent_initial_call=True)
def notes(_):
    time.sleep(0.5)
    return "Parcels leave at noon."


app.run(host="127.0.0.1", port=int(sys.argv[1]))
