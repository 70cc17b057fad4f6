#!/bin/sh
# Installs Afterimage in ~/.local/bin, or in AFTERIMAGE_INSTALL_DIR. tools/package fills in the release's address.
set -eu
release='@RELEASE@'
folder=${AFTERIMAGE_INSTALL_DIR:-$HOME/.local/bin}
fail() { echo "$*" >&2 && exit 1; }

case $(uname -sm) in
  "Linux x86_64") target=x86_64-unknown-linux-gnu ;;
  "Darwin arm64") target=aarch64-apple-darwin ;;
  "Darwin x86_64") target=x86_64-apple-darwin ;;
  *) fail "There is no build for $(uname -sm). Install it with cargo." ;;
esac
archive=afterimage-$target.tar.gz scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for file in SHA256SUMS $archive; do
  curl -fsSL -o "$scratch/$file" "$release/$file" || fail "$release/$file could not be downloaded. Check the connection."
done
sum=$(command -v sha256sum || echo shasum -a 256)
(cd "$scratch" && $sum $archive | grep -qxFf - SHA256SUMS) || fail "$archive does not match its checksum. Run this again."
tar -xzf "$scratch/$archive" -C "$scratch"
"$scratch/afterimage" --version || fail "That build does not run here. Install it with cargo."

# A rename replaces a program that is running.
mkdir -p "$folder"
cp "$scratch/afterimage" "$folder/.afterimage.new"
mv -f "$folder/.afterimage.new" "$folder/afterimage"
echo "Installed in $folder. Try: afterimage demo"
case :$PATH: in *:"$folder":*) ;; *) echo "Add that folder to your PATH first." ;; esac
