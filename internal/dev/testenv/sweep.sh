# Removes the Podman in the folder $1 at the end of its input. For an ordinary user, "migrate" ends the pause process.
read -r _
"$1/bin/podman" rm --all --force --time 0
"$1/bin/podman" rmi --all --force
"$1/bin/podman" system migrate
umount "$1/storage/overlay"
rm -rf "$1"
