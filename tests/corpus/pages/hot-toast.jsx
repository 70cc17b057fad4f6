import toast, { Toaster } from "react-hot-toast";
import { Shop, post, reportErrors, show } from "./shop";

const actions = {
  Save: () => toast.success("Order saved"),
  Upload: () => toast.promise(post(1200), { loading: "Uploading...", success: "Invoice uploaded" }),
  Import: () => reportErrors((text) => toast.error(text, { duration: 2500 })),
  Copy: () => toast("Copied", { duration: 500 }),
};
show(<Shop font="14px Noto Serif" actions={actions}><Toaster /></Shop>);
