//! System calls that a sandbox refuses.

use std::collections::BTreeMap;
use std::io;

use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Filter {
    /// No new sockets, for a back end that has no network namespace.
    Offline,
    Worker,
}

/// A ring can open sockets without the calls that seccomp sees.
const OFFLINE: &[i64] =
    &[libc::SYS_socket, libc::SYS_io_uring_setup, libc::SYS_io_uring_enter, libc::SYS_io_uring_register];

const WORKER: &[i64] = &[
    // A socket of a pair could still be pointed at an address.
    libc::SYS_socketpair,
    libc::SYS_connect,
    libc::SYS_bind,
    // Ways into other processes.
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
    libc::SYS_shmat,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    // The kernel's store of credentials.
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    // Large parts of the kernel that Lisp has no use for.
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_unshare,
    libc::SYS_setns,
    // Changes to a file by its name, which Landlock does not check.
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchownat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
];

const FCHMODAT2: i64 = 452;
const X32_CALLS: u32 = 0x4000_0000;

impl Filter {
    pub fn install(self) -> io::Result<()> {
        let mut program = self.prelude();
        program.extend(self.deny_list().map_err(io::Error::other)?);
        seccompiler::apply_filter(&program).map_err(io::Error::other)
    }

    /// Refuses the x32 numbers, which name the same calls again. `clone3` hides its flags in memory, so a worker is
    /// told that it does not exist, and the C library falls back to `clone`.
    fn prelude(self) -> BpfProgram {
        let op = |code: u32, jf, k| sock_filter { code: code as u16, jt: 0, jf, k };
        let refuse = |test, number, errno: i32| {
            [op(libc::BPF_JMP | test, 1, number), op(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | errno as u32)]
        };
        let mut program = vec![op(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
        program.extend(refuse(libc::BPF_JGE, X32_CALLS, libc::EPERM));
        if self == Self::Worker {
            program.extend(refuse(libc::BPF_JEQ, libc::SYS_clone3 as u32, libc::ENOSYS));
        }
        program
    }

    fn deny_list(self) -> Result<BpfProgram, seccompiler::BackendError> {
        let mut rules: BTreeMap<_, _> = OFFLINE.iter().map(|call| (*call, vec![])).collect();
        if self == Self::Worker {
            rules.extend(WORKER.iter().map(|call| (*call, vec![])));
            let flag = libc::CLONE_NEWUSER as u64;
            let new_user = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(flag), flag)?;
            rules.insert(libc::SYS_clone, vec![SeccompRule::new(vec![new_user])?]);
        }
        let denied = SeccompAction::Errno(libc::EPERM as u32);
        SeccompFilter::new(rules, SeccompAction::Allow, denied, std::env::consts::ARCH.try_into()?)?.try_into()
    }
}
