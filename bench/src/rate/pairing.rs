//! Finds the games of a PGN file that are one opening played with both colours.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::stats::Encounter;

pub struct Scored {
    /// White, then Black.
    pub players: [usize; 2],
    pub white_half_points: u8,
    /// The file, and the round within it.
    pub round: Option<(usize, String)>,
    /// The start and the book moves, if the game has either.
    pub opening: Option<u64>,
}

/// Pairs games by round, as fastchess numbers them, and the rest by opening, as Cute Chess needs.
/// Encounters come in the order of their first games.
pub fn encounters(games: &[Scored]) -> Vec<Encounter> {
    let mut partners = vec![None; games.len()];
    pair_by(games, &mut partners, |game| {
        Some((game.round.as_ref()?, game.opening))
    });
    pair_by(games, &mut partners, |game| game.opening);

    let leaders =
        (0..games.len()).filter(|&index| partners[index].is_none_or(|partner| index < partner));
    leaders
        .map(|index| {
            let mut players = games[index].players;
            players.sort_unstable();
            let mut half_points = [None; 2];
            for game in [Some(index), partners[index]]
                .into_iter()
                .flatten()
                .map(|index| &games[index])
            {
                if game.players == players {
                    half_points[0] = Some(game.white_half_points);
                } else {
                    half_points[1] = Some(2 - game.white_half_points);
                }
            }
            Encounter {
                players,
                half_points,
            }
        })
        .collect()
}

fn pair_by<'a, K: Copy + Hash + Eq>(
    games: &'a [Scored],
    partners: &mut [Option<usize>],
    key: impl Fn(&'a Scored) -> Option<K>,
) {
    let mut waiting: HashMap<(K, [usize; 2]), VecDeque<usize>> = HashMap::new();
    for (index, game) in games.iter().enumerate() {
        let (Some(key), None) = (key(game), partners[index]) else {
            continue;
        };
        let [white, black] = game.players;
        match waiting
            .get_mut(&(key, [black, white]))
            .and_then(VecDeque::pop_front)
        {
            Some(partner) => (partners[index], partners[partner]) = (Some(partner), Some(index)),
            None => waiting
                .entry((key, game.players))
                .or_default()
                .push_back(index),
        }
    }
}

/// Whether a chain of games leads from every player to every other.
pub fn all_connected(players: usize, games: &[Scored]) -> bool {
    let mut opponents = vec![Vec::new(); players];
    for [white, black] in games.iter().map(|game| game.players) {
        opponents[white].push(black);
        opponents[black].push(white);
    }
    let mut is_reached = vec![false; players];
    let mut frontier = vec![0];
    while let Some(player) = frontier.pop() {
        is_reached[player] = true;
        frontier.append(&mut opponents[player]);
    }
    !is_reached.contains(&false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn games_pair_by_round_and_then_by_opening() {
        let game = |white: usize, white_half_points, round: &str, opening| Scored {
            players: [white, 1 - white],
            white_half_points,
            round: Some((0, round.to_owned())),
            opening,
        };
        let games = [
            game(0, 2, "1", Some(7)),
            game(1, 1, "2", Some(7)),
            game(1, 0, "1", Some(7)),
            game(0, 0, "3", Some(7)),
            game(0, 1, "4", None),
            game(1, 2, "5", None),
        ];
        let found: Vec<_> = encounters(&games)
            .iter()
            .map(|encounter| encounter.half_points)
            .collect();
        assert_eq!(
            found,
            [
                [Some(2), Some(2)],
                [Some(0), Some(1)],
                [Some(1), None],
                [None, Some(0)]
            ]
        );
    }
}
