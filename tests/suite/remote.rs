//! Devices on another machine, which here is a real OpenSSH server on loopback.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::support::*;

const SSHD: &str = "/usr/sbin/sshd";

struct Server {
    process: Child,
    sandbox: Sandbox,
    client: String,
}

impl Server {
    fn start() -> Option<Self> {
        Path::new(SSHD).exists().then_some(()).or_else(|| skip("OpenSSH's server"))?;
        let sandbox = Sandbox::named("ssh").with_compiler();
        let key = sandbox.path("key").display().to_string();
        succeeded(Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", &key]).output().unwrap());
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let own = format!("HostKey {key}\nAuthorizedKeysFile {key}.pub\nListenAddress 127.0.0.1:{port}\n");
        let config = sandbox.write("server", own + "StrictModes no\nPidFile none\nUsePAM yes\n");
        let process = Command::new(SSHD).args(["-D", "-f"]).arg(config).spawn().unwrap();
        wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());

        let known = sandbox.write("known", format!("[127.0.0.1]:{port} {}", sandbox.read("key.pub")));
        let config =
            format!("HostName 127.0.0.1\nPort {port}\nIdentityFile {key}\nUserKnownHostsFile {}\n", known.display());
        let client =
            format!("echo $$ >>{key}.clients; exec ssh -F {} \"$@\"", sandbox.write("client", config).display());
        let client = sandbox.script("ssh", &client).display().to_string();
        let server = Self { process, sandbox, client };
        server.install(&format!("KERNELSCOPE_HOME={key}.home exec '{PROGRAM}' \"$@\""));
        Some(server)
    }

    fn install(&self, program: &str) {
        self.sandbox.script("remote program", program);
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.command(arguments);
        command.env("KERNELSCOPE_SSH", &self.client).env("KERNELSCOPE_REMOTE", self.sandbox.path("remote program"));
        command
    }

    fn drop_the_links(&self) {
        let clients = self.sandbox.read("key.clients");
        let is_running = |client: &&str| Path::new("/proc").join(client).exists();
        clients.lines().filter(is_running).for_each(|client| signal(client.parse().unwrap(), libc::SIGKILL));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn another_machine_renders_and_replays_as_this_one_does() {
    let Some(server) = Server::start() else { return };
    let run = |arguments: &str| succeeded(server.command(arguments).output().unwrap());
    assert_mentions(&run("devices --host farm --json"), &["\"cpu:", "@farm"]);

    let job = "builtin:alcove --size 16x12 --samples 4";
    let [here, there] = ["cpu", "cpu@farm"].map(|device| {
        run(&format!("render {job} --device {device} --out out.pfm"));
        let path: serde_json::Value =
            serde_json::from_str(&run(&format!("trace {job} --device {device} --pixel 8,6 --sample 0 --json")))
                .unwrap();
        (server.sandbox.picture("out.pfm"), path["vertices"].clone())
    });
    assert!(here == there && here.1[0].is_object());
}

#[test]
fn saves_reach_another_machine_also_after_the_link_drops() {
    let Some(server) = Server::start() else { return };
    let sandbox = &server.sandbox;
    write_glow(sandbox);
    sandbox.export_kernels();
    let mut watch = server
        .command("render glow.gltf --device cpu@farm --kernels kernels --watch --size 4x4 --samples 2 --out out.pfm");
    let watch = watch.stderr(Stdio::piped()).spawn().unwrap();
    let shows =
        |value: f32| wait_until(|| sandbox.path("out.pfm").exists() && sandbox.picture("out.pfm").at(0, 0).x == value);
    shows(0.5);
    server.drop_the_links();
    sandbox.set_playground("return splat(0.25f);");
    shows(0.25);
    signal(watch.id(), libc::SIGINT);
    assert_mentions(&messages(watch.wait_with_output().unwrap()), &["farm", "was lost"]);
}

#[test]
fn what_keeps_another_machine_from_working_is_named() {
    let Some(server) = Server::start() else { return };
    for (program, cause) in [("echo 'kernelscope worker 0.0.1'", "0.0.1"), ("exec no-such-program", "not found")] {
        server.install(program);
        let output = server.command("render --device cpu@farm --out out.png").output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_mentions(&messages(output), &["farm", cause]);
    }
}

#[test]
fn a_preset_connects_to_no_machine() {
    let Some(server) = Server::start() else { return };
    server.sandbox.write("a.toml", "version = 2\nscene = 'builtin:alcove'\ndevice = 'cpu@farm'");
    succeeded(server.command("render a.toml --size 4x4 --samples 1 --out out.pfm").output().unwrap());
    assert!(!server.sandbox.path("key.clients").exists());
}
