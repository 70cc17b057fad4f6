import marimo

app = marimo.App()


@app.cell
def _():
    import time

    import marimo as mo

    load, bring, notify = (mo.ui.run_button(label=label) for label in ["Load", "Import", "Notify"])
    tabs = mo.ui.tabs({"Open": "Twelve orders are open.", "Returns": "Two parcels came back."})
    mo.vstack([mo.md("# Orders"), mo.hstack([load, bring, notify]), mo.accordion({"Details": "One is fragile."}), tabs])
    return bring, load, mo, notify, time


@app.cell
def _(bring, load, mo, notify, time):
    if load.value:
        with mo.status.spinner(title="Fetching orders"):
            time.sleep(1.5)
        mo.output.replace(mo.callout("12 orders loaded", kind="success"))
    if bring.value:
        for _row in mo.status.progress_bar(range(10), title="Importing", remove_on_exit=True):
            time.sleep(0.18)
        mo.output.replace(mo.md("Imported"))
    if notify.value:
        mo.status.toast("Mail sent")
