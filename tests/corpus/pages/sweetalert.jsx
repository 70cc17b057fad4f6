import Swal from "sweetalert2";
import { Shop, post, show } from "./shop";

const timed = { timer: 1800, timerProgressBar: true };
const actions = {
  Save: () => Swal.fire({ icon: "success", title: "Saved", text: "It ships on Monday", ...timed }),
  Upload: () => Swal.fire({ toast: true, position: "top-end", icon: "error", title: "Upload failed", showConfirmButton: false, ...timed }),
  async Delete() {
    const asking = { showCancelButton: true, confirmButtonText: "Yes", showLoaderOnConfirm: true, preConfirm: () => post(1000) };
    const { isConfirmed } = await Swal.fire({ icon: "warning", title: "Delete the order?", ...asking });
    if (isConfirmed) Swal.fire({ icon: "success", title: "Order deleted", ...timed });
  },
};
show(<Shop font="16px DejaVu Sans" actions={actions} />);
