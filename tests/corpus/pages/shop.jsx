// The page that each library is shown on.
import { createRoot } from "react-dom/client";

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const post = (ms) => fetch(`/api?ms=${ms}`, { method: "POST" });
export const show = (app) => createRoot(document.getElementById("root")).render(app);

const ITEMS = ["Hex bolts, zinc", "Wing nuts", "Spring washers", "Wood screws", "Wall plugs", "Hinges", "Brackets"];
const ERRORS = ["Row 4 has no item", "Row 9 is a duplicate", "Row 12 has a bad date"];
const NEWS = [[2000, "Bolts are low"], [5000, "Nuts are sold out"], [600, "Reorder failed"], [5000, "Washers came in"]];

export async function reportErrors(tell) {
  for (const error of ERRORS) await sleep(600).then(() => void tell(error));
}

export async function listen(tell) {
  for (const [pause, text] of NEWS) await sleep(pause).then(() => void tell(text));
}

export function Table({ from = 0 }) {
  const cells = (item, row) => [1040 + row, item, `${row * 7 + 3} boxes`, row % 3 ? "Open" : "Shipped", `€${row * 31 + 12}.50`];
  const line = (item, row) => (
    <tr key={item} style={{ borderBottom: "1px solid #8884" }}>
      {cells(item, row).map((cell) => <td key={cell} style={{ padding: 10 }}>{cell}</td>)}
    </tr>
  );
  return <table style={{ width: "100%", borderCollapse: "collapse" }}><tbody>{ITEMS.map(line).slice(from)}</tbody></table>;
}

export function Shop({ font, actions = {}, Button = "button", children, table = <Table /> }) {
  return (
    <main style={{ font, padding: 24 }}>
      <h1>Orders</h1>
      <div style={{ display: "flex", flexWrap: "wrap", gap: 12, marginBottom: 16 }}>
        {Object.entries({ ...actions, Nothing() {} }).map(([name, run]) => <Button key={name} onClick={run}>{name}</Button>)}
      </div>
      {children}
      {table}
    </main>
  );
}
