mod rules;

fn main() -> std::process::ExitCode {
    let catalog = croupier::Catalog::new().with::<rules::TicTacToe>();
    croupier::run(catalog.with_page("tic_tac_toe", include_str!("page.js")))
}

#[test]
fn the_rules_pass_the_kit() {
    croupier::rules::kit::check::<rules::TicTacToe>();
}
