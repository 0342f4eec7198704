//! The proxy variables, which only a process of its own can be given.

use std::io::{BufRead, BufReader, Write, copy};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::thread::spawn;

use fake_github::{Config, Server};
use tempfile::TempDir;

use super::pz::{Grants, Process, Pz, artifacts};
use super::{config, fixture};

/// A proxy for one tunnel, always to `server`. Gives its URL and the request line that it gets.
fn proxy(server: SocketAddr) -> (String, Receiver<String>) {
    let (listener, (sender, asked)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    spawn(move || {
        let mut client = listener.accept().unwrap().0;
        let lines = BufReader::new(&client).lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        sender.send(head[0].clone()).unwrap();
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        let upstream = TcpStream::connect(server).unwrap();
        std::thread::scope(|scope| {
            for (mut from, mut to) in [(&client, &upstream), (&upstream, &client)] {
                scope.spawn(move || (copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
            }
        });
    });
    (url, asked)
}

#[test]
fn https_goes_through_the_proxy_unless_the_host_is_exempt() {
    let server = Server::start(Config { tls: true, ..Config::default() }).unwrap();
    server.state().add_fixture();
    for (exempt, tunnels) in [("", 1), ("127.0.0.1", 0)] {
        let (folder, mut config) = (TempDir::new().unwrap(), config(&server));
        let ca_file = folder.path().join("ca.pem");
        std::fs::write(&ca_file, server.ca_pem().unwrap()).unwrap();
        config["ca_file"] = ca_file.to_str().into();
        let (url, asked) = proxy(server.address());
        let variables = [("HTTPS_PROXY", &*url), ("NO_PROXY", exempt)];
        let process = Process::spawn_program(&artifacts().shim, folder, None, &variables);
        let pz = Pz::attach(process, &config).with_channel(Grants::AtOnce);
        assert_eq!(pz.load(&fixture("issues")).unwrap().rows.num_rows(), 27);
        let connect = format!("CONNECT {} HTTP/1.1", server.address());
        assert_eq!(asked.try_iter().collect::<Vec<_>>(), vec![connect; tunnels]);
    }
}
