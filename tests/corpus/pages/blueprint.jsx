import "@blueprintjs/core/lib/css/blueprint.css";
import { Alert, Button, Classes, OverlayToaster, ProgressBar, Spinner, Tooltip } from "@blueprintjs/core";
import { useEffect, useRef, useState } from "react";
import { Shop, Table, post, reportErrors, show, sleep } from "./shop";

function App() {
  const [state, setState] = useState({ from: 0, isOpening: true });
  const toaster = useRef();
  const set = (change) => setState((old) => ({ ...old, ...change }));
  const during = async (flag, wait) => (set({ [flag]: true }), await wait, set({ [flag]: false }));
  const tell = (message, intent, icon, key) => toaster.current.show({ message, intent, icon, timeout: 2500 }, key);
  useEffect(() => void during("isOpening", post(800)), []);
  async function upload() {
    for (let step = 1; step <= 6; step++) {
      tell(<ProgressBar intent="primary" value={step / 6} />, "none", "cloud-upload", "upload");
      await sleep(250);
    }
    tell("Invoice uploaded", "success", "tick", "upload");
  }
  const actions = {
    Upload: upload,
    Import: () => reportErrors((error) => tell(error, "danger", "error")),
    Delete: () => set({ isAsking: true }),
    Sync: () => during("isSyncing", post(350)).then(() => during("isSynced", sleep(1400))),
  };
  const remove = () => during("isDeleting", post(500)).then(() => (set({ isAsking: false, from: 1 }), tell("Order deleted")));
  const skeleton = [1, 2, 3, 4].map((row) => <p key={row} className={Classes.SKELETON} style={{ height: 26 }} />);
  return (
    <Shop font="13px DejaVu Sans" actions={actions} Button={Button} table={state.isOpening ? skeleton : <Table from={state.from} />}>
      <div style={{ display: "flex", gap: 12, alignItems: "center" }}>
        <Tooltip content="Saved to your drafts" isOpen={!!state.isSaved} placement="bottom">
          <Button intent="primary" loading={state.isSaving} onClick={() => during("isSaving", post(250)).then(() => during("isSaved", sleep(1200)))}>Save</Button>
        </Tooltip>
        <span className={Classes.TEXT_MUTED} style={{ marginLeft: "auto" }}>{state.isSyncing ? <Spinner size={16} /> : state.isSynced && "Up to date"}</span>
      </div>
      <Alert isOpen={!!state.isAsking} loading={state.isDeleting} intent="danger" icon="trash" confirmButtonText="Confirm" onConfirm={remove}>Delete the first order?</Alert>
      <OverlayToaster ref={toaster} />
    </Shop>
  );
}
document.body.style.cssText = "font-family: DejaVu Sans; background: #f6f7f9";
show(<App />);
