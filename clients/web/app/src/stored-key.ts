/** Where the console keeps its service key: in `sessionStorage`, so that no other tab reads it. */
export const STORED_KEY = "croupier-service-key";
