import iziToast from "izitoast";
import "izitoast/dist/css/iziToast.css";
import { Notyf } from "notyf";
import "notyf/notyf.min.css";
import NProgress from "nprogress";
import "nprogress/nprogress.css";
import { Shop, post, reportErrors, show } from "./shop";

const notyf = new Notyf();
const actions = {
  Save: () => notyf.success("Order saved"),
  Import: () => reportErrors((text) => notyf.error(text)),
  Archive: () => iziToast.info({ title: "Done", message: "3 orders archived", timeout: 2000 }),
  Refresh: () => (NProgress.start(), post(1500).then(() => NProgress.done())),
};
show(<Shop font="18px Noto Sans" actions={actions} />);
