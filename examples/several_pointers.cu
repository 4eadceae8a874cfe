// An array of structs with a char* and an int*, changed on the GPU and copied back.
#include <cstring>
#include <layouts/deep_copy.cuh>
#include <string>
#include <vector>

#include "example.cuh"

struct Player {
  char* name;
  int games;
  int* scores;
  int total;
};

__global__ void tally(Player* players) {
  Player& player = players[threadIdx.x];
  for (char* letter = player.name; *letter != '\0'; ++letter) *letter += 'A' - 'a';
  for (int game = 0; game < player.games; ++game) player.total += ++player.scores[game];
}

bool example() {
  std::string names[] = {"red", "green"};
  int scores[] = {3, 4, 5};
  std::vector<Player> players{{names[0].data(), 2, scores, 0}, {names[1].data(), 1, scores + 2, 0}};

  const auto name_size = [](const Player& player) { return std::strlen(player.name) + 1; };
  layouts::deep_copy on_gpu(players, layouts::member{&Player::name, name_size},
                            layouts::member{&Player::scores, &Player::games});
  tally<<<1, on_gpu.size()>>>(on_gpu.data());
  on_gpu.download(players);

  return names[1] == "GREEN" && scores[2] == 6 && players[0].total == 9;
}
