//! One HTTP request, for the rest of a file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use hybrid::catalogue::Flaw;
use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};
use ureq::http::{Response, StatusCode};
use ureq::{Agent, Body};

use crate::wording::{grouped, note};

/// How long a server may be silent.
const PATIENCE: Duration = Duration::from_secs(30);
/// No net that is larger would load.
const MAX_BYTES: u64 = 1 << 30;
const BAR: &str = "{bar:20} {bytes} of {total_bytes}, {bytes_per_sec}, about {eta} left";
const BAR_WITH_NO_END: &str = "{spinner} {bytes}, {bytes_per_sec}";

pub enum Failure {
    /// Another try or another address may do better.
    Remote(String),
    Disk(io::Error),
    /// The file may well be sound, so it is kept.
    Unusable(Flaw),
}

pub struct Client(Agent);

impl Client {
    pub fn new(is_https_only: bool) -> Self {
        #[allow(
            deprecated,
            reason = "it lacks post-quantum secrecy, which public files do not need"
        )]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if it has been done.
        let _ = provider.install_default();
        let config = Agent::config_builder()
            .user_agent(concat!("tribune/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .https_only(is_https_only)
            .http_status_as_error(false)
            .timeout_connect(Some(PATIENCE))
            .timeout_per_read(Some(PATIENCE));
        Self(config.build().into())
    }

    /// Adds what `part` lacks. Whatever has come stays there after a failure.
    pub fn extend(&self, part: &Path, url: &str, exact_bytes: Option<u64>) -> Result<(), Failure> {
        let mut options = File::options();
        let file = options.write(true).create(true).truncate(false).open(part);
        let mut file = file.map_err(Failure::Disk)?;
        let held = file.seek(SeekFrom::End(0)).map_err(Failure::Disk)?;
        if exact_bytes.is_some_and(|bytes| held >= bytes) {
            return file.sync_all().map_err(Failure::Disk);
        }

        let mut request = self.0.get(url);
        if held > 0 {
            request = request.header("Range", format!("bytes={held}-"));
        }
        let response = request.call();
        let response = response.map_err(|error| Failure::Remote(error.to_string()))?;
        let start = match response.status() {
            // A server need not heed a range.
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT if range_start(&response) == Some(held) => held,
            StatusCode::RANGE_NOT_SATISFIABLE if held > 0 => {
                return file.sync_all().map_err(Failure::Disk);
            }
            status => return Err(Failure::Remote(format!("the server answers {status}"))),
        };
        // A network's login page must not take the place of what has come so far.
        if response.body().mime_type() == Some("text/html") {
            return Err(Failure::Remote(
                "the server answers with a web page".to_owned(),
            ));
        }
        let offered = response.body().content_length();
        let offered = offered.map(|bytes| bytes.saturating_add(start));
        if let Some((offered, exact)) = offered.zip(exact_bytes)
            && offered != exact
        {
            let [offered, exact] = [offered, exact].map(grouped);
            let cause = format!("the server's file has {offered} bytes, and should have {exact}");
            return Err(Failure::Remote(cause));
        }

        if start > 0 {
            note(format_args!("Resuming after {}", HumanBytes(start)));
        }
        file.set_len(start)
            .and_then(|()| file.seek(SeekFrom::Start(start)))
            .map_err(Failure::Disk)?;
        let total = exact_bytes.or(offered);
        let bar = progress_bar(start, total);
        // One byte too many is enough for the check to fail.
        let room = (exact_bytes.unwrap_or(MAX_BYTES) + 1).saturating_sub(start);
        let body = response.into_body().into_reader().take(room);
        copy(bar.wrap_read(body), &mut file)?;
        if total.is_some_and(|total| bar.position() < total) {
            return Err(Failure::Remote("the transfer ended early".to_owned()));
        }
        file.sync_all().map_err(Failure::Disk)
    }
}

fn range_start(response: &Response<Body>) -> Option<u64> {
    let range = response.headers().get("Content-Range")?.to_str().ok()?;
    let (start, _) = range.strip_prefix("bytes ")?.split_once('-')?;
    start.parse().ok()
}

fn progress_bar(start: u64, total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), BAR),
        None => (ProgressBar::no_length(), BAR_WITH_NO_END),
    };
    let bar = bar
        .with_style(ProgressStyle::with_template(template).expect("it is well formed"))
        .with_finish(ProgressFinish::AndClear)
        .with_position(start);
    // What had come before says nothing of the speed.
    bar.reset_eta();
    bar
}

/// Unlike `io::copy`, tells which side failed.
fn copy(mut body: impl Read, file: &mut File) -> Result<(), Failure> {
    let mut buffer = vec![0; 1 << 16];
    loop {
        match body.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(count) => file.write_all(&buffer[..count]).map_err(Failure::Disk)?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Failure::Remote(format!("the transfer broke: {error}"))),
        }
    }
}
