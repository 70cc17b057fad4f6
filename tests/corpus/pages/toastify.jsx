import { ToastContainer, toast } from "react-toastify";
import { Shop, listen, post, reportErrors, show } from "./shop";

const actions = {
  Save: () => toast.success("Order saved"),
  Upload: () => toast.promise(post(1200), { pending: "Uploading the invoice", success: "Invoice uploaded" }),
  Import: () => reportErrors(toast.error),
  Listen: () => listen(toast.warn),
};
show(<Shop font="16px Liberation Sans" actions={actions}><ToastContainer autoClose={1800} pauseOnFocusLoss={false} /></Shop>);
