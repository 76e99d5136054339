export function showEvidence() {}
