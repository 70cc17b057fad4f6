// Planted glitches, each with a healthy twin: glitches.html?case=NAME, and &healthy. The button "Go" sets each off.
import * as Mui from "@mui/material";
import { useState } from "react";
import { post, show, sleep } from "./shop";

const query = new URLSearchParams(location.search);
const bad = !query.has("healthy");
const NAMES = ["Ada Lovelace", "Grace Hopper", "Alan Turing", "Edsger Dijkstra", "Barbara Liskov", "Donald Knuth"];
const OTHERS = ["Linus Pauling", "Marie Curie", "Niels Bohr", "Emmy Noether", "Paul Dirac"];
const send = (ms, code = 200, body = "{}") => fetch(`/api?ms=${ms}&code=${code}`, { method: "POST", body });
const block = (ms) => { for (const end = performance.now() + ms; performance.now() < end; ); };
const inSlices = async (ms) => { for (let done = 0; done < ms; done += 10) { block(8); await sleep(4); } };
const Rows = ({ names }) => (
  <Mui.List component={Mui.Paper}>
    {names.map((name) => <Mui.ListItem key={name} divider><Mui.ListItemText primary={name} secondary={`Order of ${name.length * 7} items, due on day ${name.length}`} /></Mui.ListItem>)}
  </Mui.List>
);
const Empty = ({ children }) => <Mui.Typography variant="h6" sx={{ p: 6, textAlign: "center" }}>{children}</Mui.Typography>;
const Spinner = () => <Mui.Box sx={{ p: 6, textAlign: "center" }}><Mui.CircularProgress /></Mui.Box>;
const Promo = () => <Mui.Paper sx={{ p: 3, mb: 2, height: 40, bgcolor: "#fff3cd" }}>Free shipping on all orders this week</Mui.Paper>;
const Login = () => <Mui.Stack spacing={2} sx={{ width: 360 }}><Mui.Typography variant="h5">Sign in to your account</Mui.Typography><Mui.TextField label="Email address" /><Mui.TextField label="Your password" /></Mui.Stack>;
const Chart = () => <svg width="600" height="160">{NAMES.map((name, at) => <g key={name}><rect x={at * 100} y={130 - name.length * 8} width="70" height={name.length * 8} fill="teal" /><text x={at * 100} y="150">{name.split(" ")[1]}</text></g>)}</svg>;
const Toasts = ({ list }) => <Mui.Stack spacing={1} sx={{ position: "fixed", right: 24, bottom: 24 }}>{list.map((text, at) => <Mui.Alert key={at} variant="filled">{text}</Mui.Alert>)}</Mui.Stack>;

// Each is [what Go does, what is shown]. `set` changes the state `s`, and `after` does so when a request has been answered.
const CASES = ({ s, set, after, toast }) => ({
  "empty-state": [() => (set({ on: 1 }), after(220, { on: 2 })), [<Rows names={NAMES} />, bad ? <Empty>No orders found for this filter</Empty> : <Spinner />, <Rows names={OTHERS} />][s.on ?? 0]],
  "login-form": [() => (set({ on: 1 }), after(200, { on: 2 })), [<Empty>Your account</Empty>, bad ? <Login /> : <Mui.Skeleton height={200} />, <Rows names={NAMES} />][s.on ?? 0]],
  "wrong-theme": [() => (set({ dark: true, on: 1 }), after(180, { on: 2 })), <Mui.Box sx={{ position: s.on && "fixed", inset: 0, zIndex: 2000, p: 4, bgcolor: s.on === 1 && bad ? "#111" : "#fff" }}><Rows names={s.on ? OTHERS : NAMES} /></Mui.Box>],
  "dialog-closes": [() => (set({ on: true }), bad && sleep(200).then(() => set({ on: false }))), <Mui.Dialog open={!!s.on} transitionDuration={0}><Mui.DialogTitle>Discard your changes to this order?</Mui.DialogTitle></Mui.Dialog>],
  "validation-error": [() => (set({ on: 1 }), after(200, { on: 2 })), <Mui.TextField label="Postcode" defaultValue="N1 9GU" error={bad && s.on === 1} helperText={bad && s.on === 1 ? "This postcode is not valid" : " "} />],
  "access-denied": [() => (set({ on: 1 }), after(150, { on: 2 })), [<Empty>Reports</Empty>, bad ? <Mui.Alert severity="error">You do not have access to this report</Mui.Alert> : <Mui.LinearProgress />, <Chart />][s.on ?? 0]],
  "raw-keys": [() => (set({ on: 1 }), after(200, { on: 2 })), [<Empty>Checkout</Empty>, bad ? <Empty>checkout.summary.title and checkout.total</Empty> : <Empty>Loading…</Empty>, <Empty>Your order comes to 42 pounds</Empty>][s.on ?? 0]],
  "unstyled-text": [() => (set({ on: 1 }), after(200, { on: 2 })), !s.on ? <Empty>Customers</Empty> : s.on === 1 && bad ? <ul style={{ font: "15px serif" }}>{NAMES.map((name) => <li key={name}>{name}</li>)}</ul> : <Rows names={NAMES} />],
  "brief-toast": [() => post(300).then(() => toast("Your order has been saved", bad ? 150 : 1500)), <Rows names={NAMES} />],
  "stale-user": [() => (set({ on: 1 }), after(250, { on: 2 })), [<Empty>Choose a customer</Empty>, bad ? <Rows names={OTHERS} /> : <Spinner />, <Rows names={NAMES} />][s.on ?? 0]],

  "list-blinks": [() => (set({ on: true }), after(150, { on: false })), <Rows names={s.on && bad ? [] : NAMES} />],
  "chart-blinks": [() => (set({ on: true }), after(100, { on: false })), <Mui.Box sx={{ visibility: s.on && bad ? "hidden" : "visible" }}><Chart /></Mui.Box>],
  "title-blinks": [() => post(400).then(() => (set({ on: true }), sleep(80))).then(() => set({ on: false })), <><Empty>{s.on && bad ? "\u00a0" : "Twelve orders are waiting for you"}</Empty><Rows names={NAMES} /></>],
  "remount": [() => (set({ on: true }), after(200, { on: false })), s.on && bad ? <Spinner /> : <Rows names={NAMES} />],
  "form-blinks": [() => post(300).then(() => (set({ on: true }), sleep(60))).then(() => set({ on: false })), !(s.on && bad) && <Login />],

  "late-promo": [() => after(700, { on: true }), <><Mui.Box sx={{ height: bad ? "auto" : 104 }}>{s.on && <Promo />}</Mui.Box><Rows names={NAMES} /></>],
  "late-chart": [() => after(900, { on: true }), <><Mui.Box sx={{ height: bad ? "auto" : 170 }}>{s.on && <Chart />}</Mui.Box><Rows names={NAMES} /></>],
  "late-image": [() => after(600, { on: true }), <><Mui.Box sx={{ height: s.on || !bad ? 120 : 0, bgcolor: s.on ? "tomato" : "#eee" }} /><Rows names={NAMES} /></>],
  "late-sidebar": [() => after(700, { on: true }), <Mui.Stack direction="row"><Mui.Box sx={{ width: s.on || !bad ? 200 : 0 }}>{s.on && "Filters and views"}</Mui.Box><Mui.Box sx={{ width: 600 }}><Rows names={NAMES} /></Mui.Box></Mui.Stack>],
  "short-skeleton": [() => (set({ on: 1 }), after(800, { on: 2 })), <>{s.on === 2 ? <Promo /> : <Mui.Skeleton variant="rectangular" animation={false} height={bad ? 30 : 104} />}<Rows names={NAMES} /></>],
  "row-on-top": [() => after(800, { on: true }), <Rows names={!s.on ? NAMES : bad ? [OTHERS[0], ...NAMES] : [...NAMES, OTHERS[0]]} />],

  "checkbox-back": [null, <Mui.FormControlLabel label="Go" control={<Mui.Checkbox checked={!!s.on} onChange={() => (set({ on: true }), after(700, { on: !bad }))} />} />],
  "switch-back": [null, <Mui.FormControlLabel label="Go" control={<Mui.Switch checked={!!s.on} onChange={() => (set({ on: true }), after(900, { on: !bad }))} />} />],
  "row-is-back": [() => (set({ on: true }), after(800, { on: !bad })), <Rows names={NAMES.filter((_, at) => !s.on || at !== 1)} />],
  "status-back": [() => (set({ on: true }), after(900, { on: !bad })), <><Empty>{s.on ? "This order has been shipped" : "Waiting for the payment"}</Empty><Rows names={NAMES} /></>],
  "name-back": [() => (set({ on: true }), after(700, { on: !bad })), <Rows names={[s.on ? "Augusta King, Countess" : NAMES[0], ...NAMES.slice(1)]} />],

  "two-toasts": [() => post(200).then(() => (toast("Your order has been saved"), toast(bad ? "Your order has been saved" : "A receipt is on its way"))), <Rows names={NAMES} />],
  "second-toast": [() => post(200).then(() => (toast("The invoice was sent"), bad && sleep(150).then(() => toast("The invoice was sent")))), <Rows names={NAMES} />],
  "double-submit": [() => (send(200), send(200, 200, bad ? "{}" : '{"log":1}')).then(() => toast("Payment received")), <Rows names={NAMES} />],

  "false-success": [() => send(300, bad ? 500 : 200).then(() => toast("Your order has been saved")), <Rows names={NAMES} />],
  "silent-refusal": [() => send(300, bad ? 403 : 200), <Rows names={NAMES} />],
  "exception": [() => post(200).then(() => toast((bad ? null : { total: "The total is 42" }).total)), <Rows names={NAMES} />],

  "spinner-stays": [() => (set({ on: 1 }), after(300, { on: bad ? 1 : 2 })), s.on === 1 ? <Spinner /> : <Rows names={s.on ? OTHERS : NAMES} />],
  "saving-stays": [() => (set({ on: 1 }), after(300, { on: bad ? 1 : 2 })), <Empty>{["Your draft", "Saving…", "All changes are saved"][s.on ?? 0]}</Empty>],
  "backdrop-stays": [() => (set({ on: true }), after(400, { on: bad })), <><Rows names={NAMES} /><Mui.Backdrop open={!!s.on} unmountOnExit><Mui.CircularProgress /></Mui.Backdrop></>],

  "slow-sort": [() => (set({ on: 1 }), sleep(900)).then(() => (bad ? block : inSlices)(900)).then(() => sleep(900)).then(() => set({ on: 2 })), s.on === 1 ? <Spinner /> : <Rows names={s.on ? OTHERS : NAMES} />],
  "slow-handler": [() => Promise.resolve((bad ? block : inSlices)(800)).then(() => set({ on: true })), <Rows names={s.on ? OTHERS : NAMES} />],
});

function App() {
  const [s, setState] = useState({ toasts: [] });
  const set = (change) => setState((old) => ({ ...old, ...change }));
  const after = (ms, change) => post(ms).then(() => set(change));
  const toast = (text, ms = 1500) => {
    setState((old) => ({ ...old, toasts: [...old.toasts, text] }));
    sleep(ms).then(() => setState((old) => ({ ...old, toasts: old.toasts.slice(1) })));
  };
  const [go, shown] = CASES({ s, set, after, toast })[query.get("case")];
  return (
    <Mui.Container maxWidth="md" sx={{ fontFamily: "Noto Sans" }}>
      <Mui.AppBar position="static"><Mui.Toolbar>Northwind orders</Mui.Toolbar></Mui.AppBar>
      <Mui.Box sx={{ py: 2 }}>{go && <Mui.Button variant="contained" onClick={go}>Go</Mui.Button>}</Mui.Box>
      {shown}
      <Toasts list={s.toasts} />
    </Mui.Container>
  );
}
show(<App />);
