//! Lets a test in a network of its own reach the services, through sockets in a folder.

use std::{
    env,
    path::{Path, PathBuf},
};

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream, UnixListener, UnixStream},
};

fn services(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    ["TEST_DATABASE_URL", "TEST_TEMPORAL_ADDRESS", "TEST_S3_ENDPOINT"].into_iter().filter_map(|name| {
        let value = env::var(name).ok()?;
        let port = value.rsplit(':').next()?.split('/').next()?;
        Some((format!("127.0.0.1:{port}"), folder.join(name)))
    })
}

/// For the end that is in the services' network.
pub fn lead_out(folder: &Path) {
    for (address, socket) in services(folder) {
        let listener = UnixListener::bind(socket).unwrap();
        tokio::spawn(async move {
            while let Ok((mut near, _)) = listener.accept().await {
                let mut far = TcpStream::connect(&address).await.unwrap();
                far.set_nodelay(true).unwrap();
                tokio::spawn(async move { copy_bidirectional(&mut near, &mut far).await });
            }
        });
    }
}

/// For the other end, where they then have the same addresses.
pub async fn lead_in(folder: &Path) {
    for (address, socket) in services(folder) {
        let listener = TcpListener::bind(address).await.unwrap();
        tokio::spawn(async move {
            while let Ok((mut near, _)) = listener.accept().await {
                near.set_nodelay(true).unwrap();
                let mut far = UnixStream::connect(&socket).await.unwrap();
                tokio::spawn(async move { copy_bidirectional(&mut near, &mut far).await });
            }
        });
    }
}
