//go:build unix

package receipts

import "golang.org/x/sys/unix"

// openFolder is a folder in which names are looked up, which spares the kernel
// a walk from the top for each.
type openFolder int

func openFolderAt(path string) openFolder {
	for {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != unix.EINTR {
			return openFolder(fd)
		}
	}
}

func (f openFolder) close() { _ = unix.Close(int(f)) }

func (f openFolder) lstat(name string) status {
	return statAt(int(f), name, unix.AT_SYMLINK_NOFOLLOW)
}

func lstat(path string) status { return statAt(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW) }

func stat(path string) status { return statAt(unix.AT_FDCWD, path, 0) }

func statAt(folder int, name string, flags int) status {
	var st unix.Stat_t
	err := unix.Fstatat(folder, name, &st, flags)
	for err == unix.EINTR {
		err = unix.Fstatat(folder, name, &st, flags)
	}
	if err != nil {
		return absent
	}
	s := status{kind: kindSpecial, changed: st.Ctim.Nano(), modified: st.Mtim.Nano()}
	s.stamp = mix(st.Ino, uint64(st.Mode), uint64(st.Size), uint64(s.changed), uint64(s.modified))
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		if s.kind = kindFile; st.Mode&unix.S_IXUSR != 0 {
			s.kind = kindExecutable
		}
	case unix.S_IFLNK:
		s.kind = kindLink
	case unix.S_IFDIR:
		s.kind = kindFolder
	}
	return s
}
