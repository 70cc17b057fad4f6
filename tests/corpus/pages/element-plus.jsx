import * as El from "element-plus";
import "element-plus/dist/index.css";
import { createApp, h, reactive } from "vue";
import { post, reportErrors } from "./shop";

const ITEMS = ["Hex bolts, zinc", "Wing nuts", "Spring washers", "Wood screws", "Wall plugs", "Hinges"];
const state = reactive({ rows: ITEMS.map((item, row) => ({ order: 1040 + row, item, boxes: row * 7 + 3 })), isOpening: true });
const during = async (flag, ms) => ((state[flag] = true), await post(ms), (state[flag] = false));

async function refresh() {
  const veil = El.ElLoading.service({ target: ".el-table" });
  await post(400);
  veil.close();
}

async function remove() {
  await El.ElMessageBox.confirm("Delete the first order?", "Warning", { type: "warning", confirmButtonText: "Confirm" });
  await post(450);
  state.rows.shift();
  El.ElNotification.success({ title: "Order deleted", message: "Order 1040 is in the bin.", position: "bottom-right" });
}

const actions = {
  Save: () => during("Save", 300).then(() => El.ElMessage.success("Order saved")),
  Refresh: refresh,
  Import: () => reportErrors(El.ElMessage.error),
  Delete: remove,
  Check: () => during("Check", 200),
  Nothing() {},
};
const button = ([name, onClick]) => h(El.ElButton, { type: name == "Save" ? "primary" : "", loading: state[name], onClick }, () => name);
const columns = () => ["order", "item", "boxes"].map((prop) => h(El.ElTableColumn, { prop, label: prop }));
const render = () => h("main", { style: "font: 14px Liberation Sans; padding: 24px" }, [
  h("h1", "Orders"),
  h("p", Object.entries(actions).map(button)),
  state.isOpening ? h(El.ElSkeleton, { rows: 6, animated: true }) : h(El.ElTable, { data: state.rows, stripe: true }, columns),
]);
document.body.style.fontFamily = "Liberation Sans";
createApp({ render }).mount("#root");
during("isOpening", 700);
