import { Toaster, toast } from "sonner";
import { Shop, listen, post, reportErrors, show } from "./shop";

const actions = {
  Save: () => toast.success("Order saved", { description: "It ships on Monday" }),
  Upload: () => toast.promise(post(1200), { loading: "Uploading the invoice", success: "Invoice uploaded" }),
  Import: () => reportErrors(toast.error),
  Listen: () => listen(toast.warning),
};
document.documentElement.style.colorScheme = "dark";
show(<Shop font="15px DejaVu Sans" actions={actions}><Toaster theme="dark" duration={2000} /></Shop>);
