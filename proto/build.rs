use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

const PUBLIC: [&str; 3] = [
    "croupier/v1/admin.proto",
    "croupier/v1/lobby.proto",
    "croupier/v1/table.proto",
];
const LINK: &str = "croupier/link/v1/link.proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=croupier");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let public = protox::compile(PUBLIC, ["."])?;
    fs::write(out.join("public.binpb"), public.encode_to_vec())?;

    let grpc = env::var_os("CARGO_FEATURE_GRPC").is_some();
    tonic_prost_build::configure()
        .build_client(grpc)
        .build_server(grpc)
        .codec_path("crate::codec::SmallCodec")
        .bytes(".croupier.link.v1.LinkResponse.updates")
        // What a move seldom has is boxed, since its messages are moved about once for each viewer.
        .boxed(".croupier.v1.GameDecision.side_prompt")
        .boxed(".croupier.v1.NotifyEventsResponse.game_info")
        .boxed(".croupier.v1.NotifyEventsResponse.game_state")
        .boxed(".croupier.link.v1.Call.request.create")
        .boxed(".croupier.link.v1.Reply.answer.snapshot")
        .boxed(".croupier.link.v1.Reply.answer.prompt")
        .boxed(".croupier.link.v1.Update.info")
        .boxed(".croupier.link.v1.Update.state")
        .boxed(".croupier.link.v1.Update.error")
        .compile_fds(protox::compile(PUBLIC.into_iter().chain([LINK]), ["."])?)?;
    Ok(())
}
