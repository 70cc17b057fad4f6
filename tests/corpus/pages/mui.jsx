import * as Mui from "@mui/material";
import { useState } from "react";
import { Shop, Table, post, show, sleep } from "./shop";

const Button = (props) => <Mui.Button variant="contained" {...props} />;

function App() {
  const [state, setState] = useState({ from: 0 });
  const set = (change) => setState((old) => ({ ...old, ...change }));
  const during = async (flag, wait) => (set({ [flag]: true }), await wait, set({ [flag]: false }));
  const tell = (message) => set({ message, isTelling: true });
  const actions = {
    Save: () => during("isSaving", post(900)).then(() => tell("Order saved")),
    Reload: () => during("isLoading", post(1300)),
    Filters: () => set({ hasDrawer: true }),
    Delete: () => set({ isAsking: true }),
  };
  const remove = () => (set({ isAsking: false }), post(600).then(() => (set({ from: 1 }), tell("Order deleted"))));
  const skeleton = [1, 2, 3, 4, 5].map((row) => <Mui.Skeleton key={row} height={48} />);
  return (
    <Shop font="16px Noto Sans" actions={actions} Button={Button} table={state.isLoading ? skeleton : <Table from={state.from} />}>
      <Mui.Tooltip title="Link copied" open={!!state.isCopied}><Mui.Button onClick={() => during("isCopied", sleep(900))}>Copy</Mui.Button></Mui.Tooltip>
      <Mui.FormControlLabel control={<Mui.Switch />} label="Gift wrap" />
      <Mui.Accordion><Mui.AccordionSummary>Shipping</Mui.AccordionSummary><Mui.AccordionDetails>Parcels leave at noon.</Mui.AccordionDetails></Mui.Accordion>
      <Mui.Backdrop open={!!state.isSaving} sx={{ zIndex: 9 }}><Mui.CircularProgress /></Mui.Backdrop>
      <Mui.Drawer anchor="right" open={!!state.hasDrawer} onClose={() => set({ hasDrawer: false })}><Mui.Box sx={{ width: 300, p: 3 }}>Show only open orders</Mui.Box></Mui.Drawer>
      <Mui.Dialog open={!!state.isAsking}><Mui.DialogTitle>Delete the first order?</Mui.DialogTitle><Mui.Button onClick={remove}>Confirm</Mui.Button></Mui.Dialog>
      <Mui.Snackbar open={!!state.isTelling} message={state.message} autoHideDuration={1800} onClose={() => set({ isTelling: false })} />
    </Shop>
  );
}
show(<App />);
