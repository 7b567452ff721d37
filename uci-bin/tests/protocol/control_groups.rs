//! The memory guard under a job scheduler.

use crate::support::{BINARY, command};

/// In a mount namespace of its own, makes up a job's control group of 512 MiB and runs `$0` in it.
const JOB: &str = r#"
set -e
mount -t tmpfs none /mnt
mkdir -p /mnt/groups/job
touch /mnt/groups/cgroup.controllers
cd /mnt/groups/job
echo 536870912 > memory.max
echo 0 > memory.current
echo "anon 0" > memory.stat
echo "0::/job" > /mnt/cgroup
echo "1 0 0:1 / /mnt/groups rw - cgroup2 cgroup2 rw" > /mnt/mountinfo
mount --bind /mnt/cgroup /proc/$$/cgroup
mount --bind /mnt/mountinfo /proc/$$/mountinfo
exec "$0" "setoption name Hash value 300" "setoption name Hash value 600" isready
"#;

#[test]
#[ignore = "needs unshare, and user namespaces"]
fn hash_must_fit_the_limit_of_the_engines_own_group() {
    let output = command("unshare")
        .args(["--map-root-user", "--mount", "sh", "-c", JOB])
        .arg(BINARY)
        .output()
        .unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(said.contains("600") && !said.contains("300"), "{said}");
}
